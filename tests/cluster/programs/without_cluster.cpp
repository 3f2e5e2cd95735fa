// fuzzers/examples/smallest.cpp, with the cluster left out as the manual says.
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

int main(int argc, char** argv) {
  return run(
      argc, argv,
      Fuzzer{QemuExecutor{EdgeObserver{}}, Keep{NewEdges{}}, Report{Crashed{} && NewEdges{}},
             PowerScheduler{}, Stages{HavocStage{havoc_mutators()}}, Console{}, NoServices{}});
}
