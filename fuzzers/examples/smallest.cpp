// The smallest useful fuzzer: random mutation, guided by edge coverage.
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}},          // How an input is run, and what is seen of the run.
      Keep{NewEdges{}},                      // Which inputs join the corpus.
      Report{Crashed{} && NewEdges{}},       // Which are results.
      PowerScheduler{},                      // Which entry of the corpus comes next.
      Stages{HavocStage{havoc_mutators()}},  // What is done with it.
  };
  return run(argc, argv, std::move(fuzzer));
}
