#include <braid/fuzzers/braid.hpp>

#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_keyword.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/power_scheduler.hpp>
#include <braid/fuzzers/afl_dialect.hpp>
#include <braid/stages/by_yield.hpp>
#include <braid/stages/calibrate.hpp>
#include <braid/stages/grey_concolic.hpp>
#include <braid/stages/havoc.hpp>
#include <braid/stages/input_to_state.hpp>
#include <braid/stages/sync.hpp>
#include <braid/stages/trim.hpp>

namespace braid {

int braid_fuzz(int argc, const char* const* argv) {
  // clang-format off
  return run(argc, argv, Fuzzer{
      QemuExecutor{EdgeObserver{}, TimeObserver{}, CmpObserver{}},
      Keep{NewEdges{} || NewKeyword{}},
      Report{(Crashed{} && NewEdges{}) || (TimedOut{} && NewEdges{})},
      PowerScheduler{},
      Stages{Sync{}, Calibrate{}, Trim{},
             ByYield{InputToState{PatchIntegers{}, PatchCalls{}, HarvestTokens{}},
                     GreyConcolicStage{},
                     HavocStage{havoc_mutators()}}}},
      afl_dialect());
  // clang-format on
}

}  // namespace braid
