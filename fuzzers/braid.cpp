#include <braid/fuzzers/braid.hpp>

#include <braid/fuzzers/braid_native.hpp>
#include <braid/fuzzers/default_stages.hpp>
#include <braid/fuzzers/prelude.hpp>

namespace braid {

int braid_fuzz(int argc, const char* const* argv) try {
  // clang-format off
  return run(argc, argv, Fuzzer{
      QemuExecutor{EdgeObserver{}, TimeObserver{}, CmpObserver{}, TraceObserver{}, CrashObserver{}},
      Keep{NewEdges{} || NewKeyword{}},
      Report{(Crashed{} && (NewCrashGroup{} || NewEdges{})) || (TimedOut{} && NewEdges{})},
      PowerScheduler{},
      default_stages()},
      detail::emulator_dialect());
  // clang-format on
} catch (const detail::TargetHasForkServer&) {
  return detail::fuzz_through_fork_server(argc, argv);
}

}  // namespace braid
