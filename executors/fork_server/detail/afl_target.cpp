#include <braid/executors/fork_server/detail/afl_target.hpp>

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/process/processes.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/detail/counters.hpp>
#include <braid/executors/target/withheld_variables.hpp>

namespace braid::detail {
namespace {

// The exit status given to a run that ends the fork server, as by killing its parent.
constexpr int lost_status = 255;

constexpr int loader_failure_status = 127;

// AFL++'s compilers promise a program that it may read this far, whatever the input's length.
constexpr std::uint64_t least_shared_input = 1 << 20;

}  // namespace

AflTarget::AflTarget(const Session& session, const ExecutorOptions& options,
                     std::uint64_t& restarts)
    : setup_(session, options),
      binds_early_(may_bind_early(setup_.target)),
      map_(max_counters),
      shared_input_(sizeof(std::uint32_t) + std::max(setup_.target.max_len, least_shared_input)),
      file_(setup_.scratch.input(), setup_.target),
      restarts_(restarts) {
  plan_start();
  if (!setup_.target.no_containment) {
    containment_ = std::make_unique<NativeContainment>(session, setup_.scratch, setup_.plan,
                                                       Starts::fork_server);
  }
  start();
  scan_code_files();
  file_.watch();
}

void AflTarget::plan_start() {
  NativePlan& plan = setup_.plan;
  const std::string program = find_program(setup_.target);
  plan.program = std::filesystem::absolute(program);
  plan.arguments = arguments_for(setup_.target, program, setup_.scratch.input());
  setup_.tune_sanitizers({"allocator_may_return_null=1"});

  Environment& environment = plan.environment;
  marks_ = afl_marks_in(program);
  // As for afl-fuzz, these stand in for a mark that is in a library.
  marks_.persistent |= environment.get("AFL_PERSISTENT").has_value();
  marks_.deferred |= environment.get("AFL_DEFER_FORKSRV").has_value();
  binds_early_ = binds_early_ && !marks_.loads_plugins;
  if (marks_.persistent) environment.put("__AFL_PERSISTENT=1");
  if (marks_.deferred) environment.put("__AFL_DEFER_FORKSRV=1");
  environment.put(fmt::format("__AFL_SHM_ID={}", map_.id()));
  environment.put(fmt::format("__AFL_SHM_FUZZ_ID={}", shared_input_.id()));
  environment.put(fmt::format("AFL_MAP_SIZE={}", max_counters));
}

void AflTarget::start() try { start_server(); } catch (const ForkServer::Lost&) {
  StartFailure failure = server_->process().failure();
  // Early binding fails for a program that names a missing function, even if it never calls it.
  if (failure.status == W_EXITCODE(loader_failure_status, 0) &&
      std::exchange(binds_early_, false)) {
    return start();
  }
  if (failure.status) failure.error_output = error_output_for({});
  const WithheldVariables withheld(setup_.target);
  withheld.look_in_files(setup_.session, {&setup_.plan.program, 1});
  const std::string_view advice = !marks_.fork_server ? "build it with afl-clang-fast"
                                  : marks_.deferred
                                      ? "check that it reaches __AFL_INIT() with these arguments"
                                      : "check that it runs by itself, or use the emulator with -Q";
  throw UsageError(fmt::format("{} {} before its fork server started; {}{}{}",
                               quoted(setup_.target.command.front()), how_it_ended(failure), advice,
                               withheld.advice(), quote_error_output(failure.error_output)));
}

void AflTarget::start_server() {
  NativePlan plan = setup_.plan;
  if (binds_early_) plan.environment.put(early_binding);
  // A report that the user is not shown goes to a file, which tells it from any other abort.
  std::string log;
  if (marks_.sanitizer && !plan.output_fd) {
    log = setup_.scratch.root() / "sanitizer";
    for (std::string& variable : plan.environment.variables) {
      if (!variable.substr(0, variable.find('=')).ends_with("SAN_OPTIONS")) continue;
      variable.insert(variable.find('=') + 1, fmt::format("log_path=\"{}\":", log));
    }
  }
  server_.emplace(setup_, plan, file_.reader(), containment_.get(), std::move(log));
  Offer offer = server_->greet();
  if (offer.map_size < 2)
    refuse(setup_.target.command.front(),
           "has no instrumented code; build all of it with afl-clang-fast, or use -Q");
  offer_ = std::move(offer);
  if (setup_.target.memory_mb.value_or(0) > 0 && !marks_.shadow_memory) {
    server_->limit_allocations(setup_.limits().memory);
  }
  if (containment_) {
    containment_->take_snapshot();
    containment_->limit_file_size(server_->process(), limits_file_size_);
  }
  clear_counters();
}

// Only a running server shows which libraries the program has.
void AflTarget::scan_code_files() {
  code_files_ = code_files_of(server_->process().pid());
  WithheldVariables(setup_.target).look_in_files(setup_.session, code_files_);
  for (const std::string& file : code_files_) {
    if (is_system_library(file)) continue;
    const AflMarks marks = afl_marks_in(file);
    marks_.rust |= marks.rust;
    marks_.loads_plugins |= marks.loads_plugins;
  }
  if (!marks_.loads_plugins || !std::exchange(binds_early_, false)) return;
  server_.reset();
  if (containment_) containment_->reset();
  start();
}

ForkServer::Ending AflTarget::run_fresh(ByteView input, RunLimits limits) {
  const auto limit_file_size = [&](bool limited) {
    limits_file_size_ = limited;
    if (containment_) containment_->limit_file_size(server_->process(), limited);
  };
  server_->retire_child();
  limit_file_size(false);
  const ForkServer::Ending ending = run(input, limits);
  limit_file_size(true);
  server_->retire_child();
  return ending;
}

ForkServer::Ending AflTarget::run(ByteView input, RunLimits limits) {
  if (server_->lost_directory()) restart();
  for (int losses = 0;;) {
    try {
      deliver(input);
      const ForkServer::Ending ending = server_->run(limits);
      if (setup_.always_fork) server_->retire_child();
      // Earlier runs in the same child may be to blame.
      if (ending.excess != Excess::memory || ending.forked) return ending;
      clear_counters();
    } catch (const ForkServer::OverQuota&) {
      restart();
      // Earlier runs may be to blame for this too.
      if (++losses > 1) return {.status = SIGKILL, .excess = Excess::memory, .forked = true};
    } catch (const ForkServer::Lost&) {
      if (!std::exchange(warned_of_loss_, true)) {
        setup_.session.notice("the fork server died or hung, and has been started again");
      }
      restart();
      if (++losses > 1) return {.status = W_EXITCODE(lost_status, 0), .forked = true, .lost = true};
    }
  }
}

void AflTarget::restart() try {
  ++restarts_;
  server_.reset();
  if (containment_) containment_->reset();
  start();
} catch (const UsageError& error) {
  throw std::runtime_error(error.what());
}

void AflTarget::deliver(ByteView input) {
  if (input.size() > setup_.target.max_len)
    throw std::length_error("an input is larger than --max-len");
  if (!offer_.shared_input) return file_.write(input);
  *shared_input_.as<std::uint32_t>() = static_cast<std::uint32_t>(input.size());
  std::ranges::copy(input, shared_input_.as<std::uint8_t>() + sizeof(std::uint32_t));
}

std::span<std::uint8_t> AflTarget::counters() const {
  return {map_.as<std::uint8_t>() + 1, offer_.map_size - 1};
}

void AflTarget::clear_counters() const { std::ranges::fill(counters(), 0); }

std::string AflTarget::error_output_for(ByteView input) {
  ForkServer aside(setup_, setup_.diagnostic_plan(), file_.reader(), containment_.get());
  try {
    static_cast<void>(aside.greet());
    deliver(input);
    static_cast<void>(aside.run(setup_.limits()));
  } catch (const ForkServer::Lost&) {
    aside.process().wait_for();  // Lets it finish what it has to say.
  }
  clear_counters();
  std::string error_output = aside.process().error_output();
  if (containment_) containment_->look_for_refusal(error_output);
  return error_output;
}

std::string AflTarget::mode() const {
  return fmt::format("{}{}{}", is_persistent() ? "persistent" : "a fork for each run",
                     marks_.deferred ? ", deferred start" : "",
                     offer_.shared_input ? ", input in shared memory" : "");
}

}  // namespace braid::detail
