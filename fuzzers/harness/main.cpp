// The fuzzer that a libFuzzer harness becomes when it is linked with this library (docs/native.md).
#include <braid/executors/in_process/in_process_executor.hpp>
#include <braid/executors/in_process/replay.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_keyword.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/power_scheduler.hpp>
#include <braid/fuzzers/comparison_stages.hpp>
#include <braid/fuzzers/harness/libfuzzer_dialect.hpp>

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
      comparison_stages()},
      libfuzzer_dialect());
  // clang-format on
}
