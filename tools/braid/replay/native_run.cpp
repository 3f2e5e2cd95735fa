#include "replay/native_run.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <thread>
#include <utility>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/process/sanitizer_options.hpp>
#include <braid/base/text.hpp>
#include <braid/binary/elf/elf_file.hpp>
#include <braid/executors/containment/native_containment.hpp>
#include <braid/executors/containment/sandbox.hpp>
#include <braid/executors/library/stub.hpp>
#include <braid/executors/target/native_setup.hpp>
#include <braid/executors/target/script.hpp>

#include "replay/native_peer.hpp"

namespace braid {
namespace {

using namespace executor_support;

// Unlike a run under the emulator, this one includes the program's start-up.
constexpr std::chrono::seconds start_up_time{5};
// A hang uses all the time that it is given.
constexpr std::chrono::seconds start_up_time_of_hang{1};

bool holds(const std::filesystem::path& file, ByteView contents) try {
  return std::ranges::equal(read_file(file, contents.size()), contents);
} catch (const std::system_error&) {
  return false;
}

// Such a program looks for leaks and for exhausted memory itself. It takes libFuzzer's flags.
bool is_harness(const std::string& program) {
  return text_of(binary::ElfFile(program).bytes()).find("-rss_limit_mb") != std::string_view::npos;
}

std::optional<Execution> ending_of(const NativeProcess& process) {
  const std::optional<int> status = process.status();
  if (!status) return std::nullopt;
  return WIFSIGNALED(*status) ? Execution{Outcome::crash, WTERMSIG(*status)}
                              : Execution{Outcome::exit, WEXITSTATUS(*status)};
}

// A run that is under way.
struct Watch {
  [[nodiscard]] std::optional<Execution> excess(Watchdog& watchdog) const {
    if (session.should_stop()) throw Stopped{};
    const Excess found = watchdog.look_at(process.pid());
    if (found == Excess::time) return Execution{Outcome::timeout};
    if (found == Excess::memory || (containment && containment->over_quota(process))) {
      return Execution{Outcome::out_of_memory};
    }
    return std::nullopt;
  }

  const Session& session;
  const NativeProcess& process;
  std::optional<NativeContainment>& containment;
  RunLimits limits;
};

Execution await(const Watch& watch) {
  for (Watchdog watchdog(getpid(), watch.limits);;) {
    watch.process.wait_for(Watchdog::period);
    if (const std::optional<Execution> ending = ending_of(watch.process)) return *ending;
    if (const std::optional<Execution> excess = watch.excess(watchdog)) return *excess;
  }
}

std::string why_never_met(const SocketEndpoint& socket, const Execution& ending, bool contained) {
  const std::string deed = fmt::format(
      "{} {}", socket.target_is_client ? "connect to" : "listen on", printable(socket.name()));
  if (ending.outcome == Outcome::timeout) return fmt::format("it did not {} in time", deed);
  const bool may_be_refused = contained && socket.is_unix() && socket.address.starts_with('/');
  return fmt::format(
      "it ended ({}) before it could {}{}",
      ending.failed() ? ending.finding().text() : fmt::format("exit {}", ending.code), deed,
      may_be_refused ? "; natively, that path needs --allow-write" : "");
}

// The time limit is for each message, since the peer waits after each.
NativeRun converse(NativePeer& peer, ByteView input, const Watch& watch) {
  Watchdog watchdog(getpid(), {watch.limits.time + start_up_time, watch.limits.memory});
  std::size_t timed = 0;
  std::optional<Execution> ending;
  const bool has_met = peer.converse(input, [&](std::size_t begun) {
    if (std::exchange(timed, begun) != begun) watchdog = {getpid(), watch.limits};
    std::this_thread::sleep_for(Watchdog::period);
    ending = ending_of(watch.process);
    // A daemon goes on without its first process.
    if (ending && !ending->failed() && ending->code == 0 && !peer.network().members().empty()) {
      ending.reset();
    }
    const int signal = watch.containment ? watch.containment->take_child_crash() : 0;
    if (signal != 0 && !(ending && ending->failed())) {
      ending = {.outcome = Outcome::crash, .code = signal, .in_child = true};
    }
    if (!ending) ending = watch.excess(watchdog);
    return !ending;
  });
  NativeRun run{.execution = ending.value_or(Execution{Outcome::exit}), .still_serves = !ending};
  // One that exits before its first message has failed to start.
  if (!has_met || (timed == 0 && ending && !ending->failed())) {
    run.obstacle =
        why_never_met(*watch.session.socket, run.execution, watch.containment.has_value());
  }
  return run;
}

}  // namespace

std::optional<std::string> obstacle_to_native_run(const Session& session) {
  const Target& target = session.settings.target;
  if (!target.sysroot.empty()) return "it needs --sysroot";
  if (!target.fuzzed_arguments.empty()) return "fuzzed arguments need the emulator";
  const binary::ElfFile program(find_binary(target));
  if (program.instruction_set() > binary::InstructionSet::x86_32) {
    return "it is built for another CPU";
  }
  const std::optional<std::string> loader =
      target.calls.empty() ? program.interpreter() : library::loader_of_stub(target);
  if (loader && access(loader->c_str(), X_OK) != 0) return "this machine lacks its loader";
  if (session.socket && !target.no_containment && !SyscallFilter::can_hold_calls()) {
    return "its sockets cannot be contained under another seccomp supervisor";
  }
  if (auto obstacle = session.socket ? NativePeer::obstacle(*session.socket) : std::nullopt) {
    return obstacle;
  }
  return target.no_containment ? std::nullopt : obstacle_to_containment();
}

bool NativeRun::repeats(const Finding& finding) const {
  constexpr int status_of_rust_panic = 101;
  constexpr int status_of_go_panic = 2;
  const auto exits_with = [&](int status) {
    return execution.outcome == Outcome::exit && execution.code == status;
  };
  switch (finding.kind) {
    case FindingKind::exit_status:
      return exits_with(finding.status);
    case FindingKind::hang:
      return execution.outcome == Outcome::timeout;
    case FindingKind::out_of_memory:
      return execution.outcome == Outcome::out_of_memory;
    case FindingKind::panic:
      if (exits_with(status_of_rust_panic) || exits_with(status_of_go_panic)) return true;
      [[fallthrough]];
    default:
      return execution.outcome == Outcome::crash || has_crash_status;
  }
}

NativeRun run_natively(const Session& session, ByteView input, FindingKind expected) {
  // The flags that only the emulator knows have been used, and need no warning.
  const Session quiet{session.settings, [](const std::string&) {}, session.should_stop};
  NativeSetup setup(quiet, {.no_affinity = true});
  const std::filesystem::path& file = setup.scratch.input();
  const std::string program = find_program(setup.target);
  setup.plan.program = std::filesystem::absolute(program);
  setup.plan.arguments = arguments_for(setup.target, program, file);
  if (!setup.target.calls.empty()) {
    Executable stub = library::write_stub(setup.target, program, {}, setup.scratch);
    setup.plan.program = std::move(stub.binary);
    setup.plan.arguments = std::move(stub.arguments);
  }
  const std::string log = setup.scratch.root() / "sanitizer";
  std::vector<std::string> options = {"allocator_may_return_null=1", "log_path=\"" + log + '"'};
  if (expected == FindingKind::sanitizer && is_harness(program)) {
    // LeakSanitizer passes over a block whose caller it does not know.
    options.insert(options.end(), {"detect_leaks=1", "leak_check_at_exit=0",
                                   "malloc_context_size=30", "symbolize=1"});
  }
  setup.tune_sanitizers(std::move(options));
  write_file(file, session.socket ? ByteView{} : input);
  std::optional<NativeContainment> containment;
  if (!setup.target.no_containment) {
    containment.emplace(session, setup.scratch, setup.plan, Starts::program,
                        session.socket ? Namespace::own : Namespace::shared);
  }
  std::optional<NativePeer> peer;
  if (session.socket) {
    setup.plan.contain = [&network = peer.emplace(*session.socket).network(),
                          contain = setup.plan.contain] {
      return network.enter() && (!contain || contain());
    };
  }

  const UniqueFd standard_input(
      open(takes_input_on_stdin(setup.target) ? file.c_str() : "/dev/null", O_RDONLY | O_CLOEXEC));
  const std::array handovers = {Handover{standard_input.get(), STDIN_FILENO}};
  const NativeProcess process(setup.plan, handovers);
  RunLimits limits = setup.limits();
  // Natively, sleeping takes its time, and a user will not wait for hours.
  const std::chrono::milliseconds sleep(
      std::min<std::uint64_t>(setup.target.long_sleep_ms, 60'000));
  limits.time =
      expected == FindingKind::hang
          ? limits.time + start_up_time_of_hang
          : std::chrono::milliseconds(setup.target.ample_time_ms()) + sleep + start_up_time;
  const Watch watch{session, process, containment, limits};
  NativeRun run = peer ? converse(*peer, input, watch) : NativeRun{await(watch)};
  Execution& execution = run.execution;
  // A handler may have caught the abort, and a parent may have survived its child.
  if (execution.outcome == Outcome::exit && take_sanitizer_report(log, process.pid())) {
    execution = {.outcome = Outcome::crash, .kind = FindingKind::sanitizer};
  }
  constexpr int harness_out_of_memory = 71;
  if (execution.outcome == Outcome::exit && execution.code == harness_out_of_memory &&
      is_harness(program)) {
    execution = {Outcome::out_of_memory};
  }
  const int child_signal = containment ? containment->take_child_crash() : 0;
  const bool has_finished =
      execution.outcome == Outcome::exit ||
      (execution.outcome == Outcome::timeout && setup.target.idle == Target::Idle::is_exit);
  if (has_finished && child_signal != 0) {
    execution = {.outcome = Outcome::crash, .code = child_signal, .in_child = true};
  }
  run.kept_input = peer || holds(file, input);
  run.still_serves = run.still_serves && !execution.failed();
  run.has_crash_status =
      execution.outcome == Outcome::exit &&
      std::ranges::count(setup.target.crash_exit_codes, static_cast<unsigned>(execution.code)) > 0;
  return run;
}

}  // namespace braid
