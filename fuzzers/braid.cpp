#include <braid/fuzzers/braid.hpp>

#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_keyword.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/power_scheduler.hpp>
#include <braid/fuzzers/afl_dialect.hpp>
#include <braid/fuzzers/default_stages.hpp>

namespace braid {

int braid_fuzz(int argc, const char* const* argv) {
  // clang-format off
  return run(argc, argv, Fuzzer{
      QemuExecutor{EdgeObserver{}, TimeObserver{}, CmpObserver{}, TraceObserver{}},
      Keep{NewEdges{} || NewKeyword{}},
      Report{(Crashed{} && NewEdges{}) || (TimedOut{} && NewEdges{})},
      PowerScheduler{},
      default_stages()},
      afl_dialect());
  // clang-format on
}

}  // namespace braid
