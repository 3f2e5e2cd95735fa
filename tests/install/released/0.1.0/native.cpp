// The smallest fuzzer, with each executor of native.md in place of the emulator.
#include <braid/executors/fork_server/fork_server_executor.hpp>
#include <braid/executors/in_process/in_process_executor.hpp>
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

int main(int argc, char** argv) {
#ifdef IN_PROCESS
  InProcessExecutor executor{EdgeObserver{}, TimeObserver{}, CmpObserver{}};
#else
  ForkServerExecutor executor{EdgeObserver{}, TimeObserver{}};
#endif
  return run(argc, argv,
             Fuzzer{std::move(executor), Keep{NewEdges{}}, Report{Crashed{}}, QueueScheduler{},
                    Stages{HavocStage{havoc_mutators()}}});
}
