#include <braid/fuzzers/braid.hpp>

#include <fmt/core.h>

#include <braid/executors/fork_server/executor_choice.hpp>
#include <braid/fuzzers/default_schedulers.hpp>
#include <braid/fuzzers/default_stages.hpp>
#include <braid/fuzzers/prelude.hpp>

namespace braid {

int braid_fuzz(int argc, const char* const* argv) {
  // The target is known only once the command line has been read. If it is one for a fork server,
  // this fuzzer declines before it has started or written anything.
  using executor_support::ExecutorKind;
  ExecutorKind executor = ExecutorKind::emulator;
  bool has_q = false;
  Dialect dialect = afl_dialect([&] { has_q = true; });
  dialect.check = [&, check = dialect.check](Settings& settings) {
    const Target& target = settings.target;
    executor = executor_support::choose_executor(
        target, has_q || target.check_heap || target.has_other_coverage());
    if (executor != ExecutorKind::emulator || !check(settings)) return false;
    if (has_q && !has_fork_server(target)) {
      fmt::print(stderr, "-Q is ignored: a target without a fork server always runs under QEMU\n");
    }
    return true;
  };

  // clang-format off
  const int status = run(argc, argv, Fuzzer{
      QemuExecutor{EdgeObserver{}, TimeObserver{}, CmpObserver{}, TraceObserver{}, CrashObserver{},
                   ContextObserver{.is_default = false}, NgramObserver{.is_default = false},
                   ValueObserver{.is_default = false}},
      Keep{NewEdges{} || NewFeatures{} || NewKeyword{}},
      Report{(Crashed{} && (NewCrashGroup{} || NewEdges{})) || (TimedOut{} && NewEdges{})},
      default_schedulers(),
      default_stages()},
      dialect);
  // clang-format on
  return executor == ExecutorKind::emulator ? status : braid_fuzz_natively(argc, argv);
}

}  // namespace braid
