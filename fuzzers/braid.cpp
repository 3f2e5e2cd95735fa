#include <braid/fuzzers/braid.hpp>

#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/feedbacks/new_crash_group.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_keyword.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/schedulers/power_scheduler.hpp>
#include <braid/fuzzers/braid_native.hpp>
#include <braid/fuzzers/default_stages.hpp>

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
