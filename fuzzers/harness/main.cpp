// The fuzzer that a libFuzzer harness becomes when it is linked with this library (docs/native.md).
#include <braid/executors/in_process/in_process_executor.hpp>
#include <braid/executors/in_process/replay.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_keyword.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/power_scheduler.hpp>
#include <braid/fuzzers/harness/libfuzzer_dialect.hpp>
#include <braid/stages/at_frontier.hpp>
#include <braid/stages/by_yield.hpp>
#include <braid/stages/calibrate.hpp>
#include <braid/stages/checksums.hpp>
#include <braid/stages/grey_concolic.hpp>
#include <braid/stages/havoc.hpp>
#include <braid/stages/input_to_state.hpp>
#include <braid/stages/numbers.hpp>
#include <braid/stages/survey.hpp>
#include <braid/stages/sync.hpp>
#include <braid/stages/trim.hpp>

int main(int argc, char** argv) {
  using namespace braid;
  const LibFuzzerCommand command(argc, argv);
  if (!command.files().empty()) return replay_in_place(argc, argv, command.files());
  // clang-format off
  return run(command.argc(), command.argv(), Fuzzer{
      InProcessExecutor{EdgeObserver{}, CmpObserver{}},
      Keep{NewEdges{} || NewKeyword{}},
      Report{(Crashed{} && NewEdges{}) || (TimedOut{} && NewEdges{})},
      PowerScheduler{},
      Stages{Sync{}, Calibrate{}, Trim{}, Survey{},
             MendChecksums{ByYield{
                 AtFrontier{InputToState{FindChecksums{}, PatchIntegers{}, PatchCalls{},
                                         PatchNumerals{}, SolveFunctions{}, FitLengths{},
                                         HarvestTokens{}}},
                 HavocStage{havoc_mutators()},
                 AtFrontier{GreyConcolicStage{}}}}}},
      libfuzzer_dialect());
  // clang-format on
}
