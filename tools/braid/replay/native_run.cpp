#include "replay/native_run.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <braid/base/error.hpp>
#include <braid/base/process/sanitizer_options.hpp>
#include <braid/binary/elf/elf_file.hpp>
#include <braid/executors/containment/native_containment.hpp>
#include <braid/executors/containment/sandbox.hpp>
#include <braid/executors/target/native_setup.hpp>
#include <braid/executors/target/script.hpp>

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

Execution await(const NativeProcess& process, const NativeSetup& setup, RunLimits limits,
                std::optional<NativeContainment>& containment) {
  Watchdog watchdog(getpid(), limits);
  for (;;) {
    process.wait_for(Watchdog::period);
    if (const std::optional<int> status = process.status()) {
      return WIFSIGNALED(*status) ? Execution{Outcome::crash, WTERMSIG(*status)}
                                  : Execution{Outcome::exit, WEXITSTATUS(*status)};
    }
    if (setup.session.should_stop()) throw Stopped{};
    const Excess excess = watchdog.look_at(process.pid());
    if (excess == Excess::time) return {Outcome::timeout};
    if (excess == Excess::memory || (containment && containment->over_quota(process))) {
      return {Outcome::out_of_memory};
    }
  }
}

}  // namespace

std::optional<std::string> obstacle_to_native_run(const Target& target) {
  if (!target.sysroot.empty()) return "it needs --sysroot";
  if (!target.fuzzed_arguments.empty()) return "fuzzed arguments need the emulator";
  const binary::ElfFile program(find_binary(target));
  if (program.instruction_set() > binary::InstructionSet::x86_32) {
    return "it is built for another CPU";
  }
  const std::optional<std::string> loader = program.interpreter();
  if (loader && access(loader->c_str(), X_OK) != 0) return "this machine lacks its loader";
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
  const std::string log = setup.scratch.root() / "sanitizer";
  std::vector<std::string> options = {"allocator_may_return_null=1", "log_path=\"" + log + '"'};
  if (expected == FindingKind::sanitizer && is_harness(program)) {
    // LeakSanitizer passes over a block whose caller it does not know.
    options.insert(options.end(), {"detect_leaks=1", "leak_check_at_exit=0",
                                   "malloc_context_size=30", "symbolize=1"});
  }
  setup.tune_sanitizers(std::move(options));
  write_file(file, input);
  std::optional<NativeContainment> containment;
  if (!setup.target.no_containment) containment.emplace(session, setup.scratch, setup.plan);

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
  Execution execution = await(process, setup, limits, containment);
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
  const bool has_crash_status =
      execution.outcome == Outcome::exit &&
      std::ranges::count(setup.target.crash_exit_codes, static_cast<unsigned>(execution.code)) > 0;
  return {execution, holds(file, input), has_crash_status};
}

}  // namespace braid
