// The fuzzer that a libFuzzer harness becomes when it is linked with this library
// (docs/guides/native.md).
#include <braid/executors/in_process/in_process_executor.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_keyword.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/schedulers/power_scheduler.hpp>
#include <braid/fuzzers/comparison_stages.hpp>
#include <braid/fuzzers/harness/harness_mutator_stage.hpp>
#include <braid/fuzzers/harness/libfuzzer_dialect.hpp>

int main(int argc, char** argv) {
  using namespace braid;
  // clang-format off
  return run_as_libfuzzer(argc, argv, [] { return Fuzzer{
      InProcessExecutor{EdgeObserver{}, CmpObserver{}},
      Keep{NewEdges{} || NewKeyword{}},
      Report{(Crashed{} && NewEdges{}) || (TimedOut{} && NewEdges{})},
      PowerScheduler{},
      comparison_stages(HarnessMutatorStage{})}; });
  // clang-format on
}
