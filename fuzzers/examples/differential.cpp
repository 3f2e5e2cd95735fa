// Differential fuzzing of two programs that should agree. The edges of both guide the search.
//
//   differential -o out --grammar json --against gojq -- jq -c . @@
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      DifferentialExecutor{EdgeObserver{}, OutputObserver{}, ReferenceObserver{}},
      Keep{NewEdges{} || NewFeatures{}},
      Report{(Crashed{} && NewEdges{}) || (Differs{} && (NewEdges{} || NewFeatures{}))},
      PowerScheduler{},
      Stages{Calibrate{}, ByYield{HavocStage{havoc_mutators()}, GrammarStage{}}},
  };
  return run(argc, argv, std::move(fuzzer));
}
