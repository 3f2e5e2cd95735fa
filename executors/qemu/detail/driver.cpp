#include <braid/executors/qemu/detail/driver.hpp>

#include <filesystem>
#include <ranges>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/path_text.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/containment/refusals.hpp>
#include <braid/executors/qemu/detail/crashes/crash_reader.hpp>
#include <braid/executors/qemu/detail/extras_reader.hpp>
#include <braid/executors/qemu/detail/result_reader.hpp>
#include <braid/executors/qemu/detail/setup.hpp>
#include <braid/executors/qemu/detail/sockets/socket_choice.hpp>
#include <braid/executors/qemu/detail/sockets/socket_search.hpp>
#include <braid/executors/qemu/detail/wrappers.hpp>
#include <braid/executors/target/core_claim.hpp>
#include <braid/executors/target/diagnosis.hpp>
#include <braid/executors/target/invocation.hpp>
#include <braid/executors/target/withheld_variables.hpp>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;

// A blocked run does no work, so a limit on work cannot end it. Such a run gets several times as
// long as the slowest unlimited run, and at least this long.
constexpr protocol::Clock::duration least_patience = 50ms;
constexpr int patience_headroom = 5;

}  // namespace

struct Driver::Running {
  Running(const Session& current, const ExecutorOptions& options, bool record_hangs)
      : session(current),
        target(current.settings.target),
        core(options.no_affinity ? nullptr : std::make_unique<CoreClaim>()),
        scratch(target),
        setup(make_setup(current, scratch, options, record_hangs)),
        emulator(setup) {}

  void show_refusals() {
    const protocol::Containment& shared = emulator.channel()->containment;
    const std::uint32_t unseen = shared.refused & ~refusals.shown();
    for (unsigned kind = 0; kind < protocol::refusal_kinds && unseen != 0; ++kind) {
      if ((unseen >> kind & 1) == 0) continue;
      refusals.show(static_cast<protocol::Refusal>(kind), shared.subjects[kind].get());
    }
  }

  void show_withheld_variables() {
    const auto asked = emulator.channel()->control.asked_variables.filled();
    if (std::exchange(variables_seen, asked.size()) == asked.size()) return;
    for (const protocol::VariableName& name : asked) withheld.note_request(session, name.get());
  }

  [[nodiscard]] bool lazy_dlopen_failed() const {
    return checked(emulator.channel()->control.lazy_dlopen_failed);
  }

  // Drops early binding for the next start. Returns whether it was in use.
  bool stop_binding_early() {
    return std::exchange(binds_early, false) &&
           std::erase(setup.plan.launch.environment, early_binding) > 0;
  }

  [[nodiscard]] protocol::SocketReport& sockets() const {
    return emulator.channel()->control.sockets;
  }

  // The settings are read for each request, since a campaign's seeds may change them.
  [[nodiscard]] Emulator::Request plain_request() const {
    const std::chrono::milliseconds limit(target.time_limit_ms());
    return {.time_limit = limit,
            .idle_limit = std::chrono::milliseconds(std::max(
                target.idle_limit_ms.value_or(target.time_limit_ms()), target.long_sleep_ms)),
            .idle_is_exit = target.idle == Target::Idle::is_exit,
            .passed_heap_errors = target.passed_heap_errors,
            .patience = limit};
  }

  [[nodiscard]] bool request_is_plain() const {
    return !request.watch.any() && !request.watch.trace;
  }

  const Session& session;
  const Target& target;
  std::unique_ptr<CoreClaim> core;
  Scratch scratch;
  Emulator::Setup setup;
  Emulator emulator;
  ResultReader reader;
  ExtrasReader extras;
  RefusalNotices refusals{session};
  WithheldVariables withheld{target};
  std::size_t variables_seen = 0;
  std::size_t modules_at_snapshot = 0;
  WrapperWatch wrappers{setup, emulator};
  bool binds_early = may_bind_early(target);
  CrashReader crashes{target.crash_exit_codes};
  CrashReader fresh_crashes{target.crash_exit_codes};  // It leaves the observer's crash as it is.
  Emulator::Request request;                           // The last.
  protocol::Clock::duration patience = least_patience;
  std::uint64_t restarts_seen = 0;
  bool all_timed_out = true;
  bool warned_of_overwriting = false;
  bool named_early_crash = false;
  bool has_traced = false;
};

Driver::Driver() = default;
Driver::Driver(Driver&&) noexcept = default;
Driver& Driver::operator=(Driver&&) noexcept = default;
Driver::~Driver() = default;

void Driver::declare(Declarations& declarations) {
  options_.declare(declarations);
  declarations.add_part(Role::speed_up, "fast-translation", options_.fast_translation);
  declarations.counter("restored_runs", restored_runs_);
  declarations.counter("forked_runs", forked_runs_);
  declarations.counter("restarts", restarts_);
}

void Driver::start(const Session& session) {
  running_ = std::make_unique<Running>(session, options_, record_hangs_);
  if (!session.settings.cmplog.empty())
    session.notice("-c is ignored: the emulator logs comparisons itself");
  Emulator& emulator = running_->emulator;
  probes_.send(emulator.channel());
  std::optional<StartFailure> failure = emulator.start();
  const bool lacks_symbol =
      failure && failure->error_output.find("undefined symbol") != std::string::npos;
  if ((lacks_symbol || running_->lazy_dlopen_failed()) && running_->stop_binding_early()) {
    failure = emulator.start();
  }
  failure = find_socket(session, running_->setup, emulator, std::move(failure));
  running_->show_refusals();
  running_->show_withheld_variables();
  if (const auto reason = explain_socket_failure(running_->target, running_->sockets())) {
    throw UsageError(*reason + target_said());
  }
  session.socket = socket_in_use(running_->setup.config.sockets, running_->sockets());
  if (failure) {
    running_->withheld.look_in_files(session, code_files());
    throw UsageError(
        explain_start_failure(running_->target, *failure, running_->setup.start_limit) +
        advice_on_sockets(running_->target, running_->sockets()));
  }
  running_->modules_at_snapshot = modules().size();
}

void Driver::verify() const {
  const SharedChannel& channel = running_->emulator.channel();
  running_->withheld.look_in_files(running_->session, code_files());
  const bool has_run = restored_runs_ + forked_runs_ > 0;
  if (has_run && !running_->reader.input_touched() && running_->target.fuzzed_arguments.empty()) {
    throw UsageError(
        (running_->all_timed_out
             ? explain_slow_start(running_->target, channel->control.snapshot_call.get())
             : explain_unread_input(running_->target, running_->emulator.error_output())) +
        advice_on_sockets(running_->target, running_->sockets()));
  }

  if (running_->target.check_heap && !checked(channel->control.heap_used)) {
    running_->session.notice(
        "warning: --check-heap has seen no call of the C library's malloc so far; it cannot check "
        "an "
        "allocator of the program's own, or a library without section headers");
  }

  std::vector<std::string> loaded;
  for (const Module& module : modules()) {
    if (!module.name.starts_with('[')) loaded.push_back(printable(module.name));
  }
  const auto& filters = running_->setup.module_filters;
  for (std::size_t index = 0; index < filters.size() - running_->setup.wrappers.size(); ++index) {
    if (channel->module_filters.items[index].matched) continue;
    running_->session.notice(
        fmt::format("warning: {} {} matches no module so far; the target has loaded {}",
                    filters[index].covers ? "--cover" : "--no-cover",
                    quoted(filters[index].name.get()), fmt::join(loaded, ", ")));
  }
  probes_.warn_of_unmatched(channel, running_->session, fmt::to_string(fmt::join(loaded, ", ")));
}

std::size_t Driver::run(std::span<const ByteView> inputs, Work limit,
                        const ComparisonRequests& requests) {
  Running& running = *running_;
  Emulator::Request& request = running.request = running.plain_request();
  request.work_limit = limit;
  if (limit != unlimited_work) request.patience = running.patience;
  request.watch = {std::min(requests.comparisons, protocol::max_comparisons),
                   std::min(requests.calls, protocol::max_calls),
                   requests.probe.site,
                   requests.probe.occurrence,
                   false,
                   {}};
  return submit(inputs);
}

void Driver::trace(ByteView input, Work limit, const TraceSymbolically& request,
                   TraceObserver& observer) {
  Running& running = *running_;
  const SharedChannel& channel = running.emulator.channel();
  const std::vector<std::string>& names = observer.quiet_names();
  if (names.size() > channel->quiet_names.items.size()) {
    throw UsageError(fmt::format("--uninteresting takes at most {} names; name their module",
                                 channel->quiet_names.items.size()));
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    channel->quiet_names.items[index].name.set(names[index]);
  }
  channel->quiet_names.claimed = static_cast<std::uint32_t>(names.size());

  Emulator::Request& traced = running.request = running.plain_request();
  traced.work_limit = limit;
  traced.watch.trace = true;
  traced.watch.techniques = observer.techniques();
  traced.patience = traced.watch.stretch(traced.time_limit);
  traced.meanwhile = request.meanwhile;
  submit({&input, 1});
  observer.record(channel->trace, execution_of(running.emulator.job(0), running.request));

  for (std::size_t index = 0; index < names.size() && !running.has_traced; ++index) {
    if (channel->quiet_names.items[index].matched) continue;
    running.session.notice(
        fmt::format("warning: --uninteresting {} matches no module or exported function so far",
                    quoted(names[index])));
  }
  running.has_traced = true;
}

std::size_t Driver::submit(std::span<const ByteView> inputs) {
  Running& running = *running_;
  const auto start = protocol::Clock::now();
  std::size_t count = running.emulator.run(inputs, running.request);
  if (running.request_is_plain()) {
    profile_.time += protocol::Clock::now() - start;
    for (const ByteView input : inputs.first(count)) profile_.input_bytes += input.size();
  }
  while ((running.lazy_dlopen_failed() && running.stop_binding_early()) ||
         running.wrappers.stop_hiding()) {
    if (const auto failure = running.emulator.start()) {
      throw std::runtime_error(
          explain_start_failure(running.target, *failure, running.setup.start_limit));
    }
    count = running.emulator.run(inputs, running.request);
  }
  // The target may have closed its own standard output.
  if (running.session.socket && options_.output_fd) {
    const std::string lines = take_conversation(running.emulator.channel()->transcript);
    std::ignore = write(*running.setup.plan.output_fd, lines.data(), lines.size());
  }
  give_notices();
  return count;
}

void Driver::give_notices() {
  Running& running = *running_;
  const std::uint64_t restarts = running.emulator.restarts();
  if (std::exchange(running.restarts_seen, restarts) != restarts) {
    ++restarts_;
    if (!running.emulator.was_overwritten()) {
      running.session.notice("the emulator died or hung, and has been started again");
    } else if (!std::exchange(running.warned_of_overwriting, true)) {
      running.session.notice(
          "warning: the target overwrote the memory that it shares with the fuzzer; such a run "
          "counts as exit 255, without edges, and costs a new start");
    }
  }
  if (checked(running.emulator.channel()->control.child_crashed_early) &&
      !std::exchange(running.named_early_crash, true)) {
    running.session.notice(
        "a child of the target crashes before the input is used, so that crash is no finding");
  }
  running.show_refusals();
  running.show_withheld_variables();
}

bool Driver::holds_batch() const { return running_->emulator.holds_batch(); }

RunRecord Driver::read(std::size_t position) {
  Running& running = *running_;
  const protocol::Job& job = running.emulator.job(position);
  ++(job.restored ? restored_runs_ : forked_runs_);
  if (!job.irreversible.get().empty()) fork_cause_ = job.irreversible.get();

  RunRecord run = running.reader.read(running.emulator.channel(), job, running.request);
  crash_ = running.crashes.judge(running.emulator.channel(), job, run.execution);
  hang_ =
      run.execution.outcome == Outcome::timeout || run.execution.outcome == Outcome::out_of_memory
          ? running.crashes.read_hang(running.emulator.channel(), job)
          : nullptr;
  probes_.receive(running.emulator.channel(), job, running.session);
  if (running.request_is_plain()) {
    ++profile_.runs;
    profile_.forked_runs += job.restored ? 0 : 1;
    profile_.time_in_runs += run.elapsed;
    if (run.execution.outcome == Outcome::timeout) profile_.time_in_timeouts += run.elapsed;
  }
  running.all_timed_out = running.all_timed_out && run.execution.outcome == Outcome::timeout;
  if (running.request.work_limit == unlimited_work && !running.request.watch.trace &&
      run.execution.outcome == Outcome::exit) {
    running.patience = std::max(running.patience, patience_headroom * run.elapsed);
  }
  return run;
}

Coverage Driver::read_features(std::size_t position, std::size_t domain) {
  const Emulator& emulator = running_->emulator;
  return running_->extras.features(emulator.channel()->extras(emulator.job(position)), domain);
}

void Driver::read_output(std::size_t position, OutputObserver& observer) {
  const Emulator& emulator = running_->emulator;
  running_->extras.output(emulator.channel()->extras(emulator.job(position)),
                          running_->scratch.input().native(), observer);
}

Execution Driver::run_fresh(ByteView input) {
  Emulator::Request request = running_->plain_request();
  request.fresh = true;
  request.patience = request.time_limit =
      std::chrono::milliseconds(running_->target.ample_time_ms());
  // A target that ends by going idle must not meet a watchdog that its other runs do not.
  if (!request.idle_is_exit) request.idle_limit = std::max(request.idle_limit, request.time_limit);
  const protocol::Job& job = running_->emulator.run_fresh(input, request);
  give_notices();
  Execution execution = execution_of(job, request);
  running_->fresh_crashes.judge(running_->emulator.channel(), job, execution);
  return execution;
}

Edge Driver::edge(std::uint32_t index) const {
  const auto& edge = running_->emulator.channel()->edge_table.edges.items.at(index - 1);
  return {edge.from, edge.to};
}

std::vector<Module> Driver::modules() const {
  std::vector<Module> modules;
  for (const protocol::Module& module : running_->emulator.channel()->modules.filled()) {
    modules.push_back({module.id, std::string(module.name.get()), std::string(module.path.get()),
                       module.covered});
  }
  return modules;
}

// What a run has written itself, or has mapped without a name, is not the user's code.
std::vector<std::string> Driver::code_files() const {
  const protocol::Config& config = running_->setup.config;
  std::vector<std::string> paths = running_->setup.scripts;
  for (const protocol::Module& module : running_->emulator.channel()->modules.filled()) {
    const std::string_view path = module.path.get();
    if (path.starts_with('/') && !path.ends_with(" (deleted)") &&
        !is_under(path, config.scratch.get()) && path != config.input_path.get()) {
      paths.emplace_back(path);
    }
  }
  return paths;
}

std::string Driver::target_said() const {
  return quote_error_output(running_->emulator.error_output());
}

std::string Driver::last_words() const {
  return running_->emulator.channel()->control.error_output.end();
}

double Driver::restored_share() const {
  const std::uint64_t runs = std::max<std::uint64_t>(restored_runs_ + forked_runs_, 1);
  return static_cast<double>(restored_runs_) / static_cast<double>(runs);
}

RunProfile Driver::profile() const {
  const protocol::Control& control = running_->emulator.channel()->control;
  RunProfile profile = profile_;
  profile.emulator = running_->setup.plan.emulator;
  profile.snapshot_call = control.snapshot_call.get();
  profile.snapshot_is_early = checked(control.snapshot_is_early);
  profile.always_forks = options_.always_fork;
  profile.fork_cause = fork_cause_;
  const std::vector<Module> loaded = modules();
  for (const Module& module : loaded | std::views::drop(running_->modules_at_snapshot)) {
    if (module.name.find(".so") != std::string::npos) profile.late_libraries.push_back(module.path);
  }
  return profile;
}

std::vector<std::string> Driver::advice() const {
  const RunProfile costs = profile();
  if (!costs.is_slow()) return {};
  std::vector<std::string> lines = costs.advice(running_->target);
  for (std::string& line : lines) line.insert(0, "advice: ");
  lines.insert(lines.begin(), fmt::format("runs are slow, at {:.1f} ms each; braid check says more",
                                          costs.milliseconds_per_run()));
  return lines;
}

void Driver::report(Status& status) const {
  status.known_edges = running_->emulator.channel()->edge_table.edges.filled().size();
  std::string restored = fmt::format("{:.1f}% in place", 100 * restored_share());
  if (options_.always_fork) {
    restored += " (--executor-mode fork)";
  } else if (!fork_cause_.empty()) {
    restored += fmt::format(" (the others fork because of {})", printable(fork_cause_));
  }
  status.facts.emplace_back("restored", std::move(restored));
  const bool is_fast = checked(running_->emulator.channel()->control.translates_fast);
  status.facts.emplace_back("translator", is_fast ? "fast" : "TCG");
  if (const auto& socket = running_->session.socket) {
    status.facts.emplace_back("socket", printable(socket->name()));
  }
  if (status.known_edges + 1 >= protocol::max_edges) {
    status.facts.emplace_back("warning", "the table of edges is full; narrow it with --cover");
  }
}

}  // namespace braid::detail
