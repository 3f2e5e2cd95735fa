// The fuzzer of "Grey-box Concolic Testing on Binary Code" (Choi, Jang, Han and Cha, ICSE 2019).
// docs/internals/eclipser.md maps the paper to these parts.
#include <braid/fuzzers/eclipser_dialect.hpp>
#include <braid/fuzzers/prelude.hpp>

int main(int argc, char** argv) {
  using namespace braid;
  const std::vector<const char*> words = eclipser_words(argc, argv);
  // The original follows strcmp into the C library byte by byte. Today's C library compares in
  // vector registers, so PatchCalls and NewKeyword do that job.
  return run(
      static_cast<int>(words.size()), words.data(),
      Fuzzer{QemuExecutor{EdgeObserver{}, CmpObserver{}, CrashObserver{}},
             Keep{NewEdges{} || NewKeyword{} || NewPath{}},
             Report{(Crashed{} && (NewCrashGroup{} || NewEdges{})) || (TimedOut{} && NewEdges{})},
             PriorityScheduler{},
             Stages{Sync{}, Calibrate{}, Trim{},
                    ByYield{GreyConcolicStage{}, InputToState{PatchCalls{}},
                            HavocStage{havoc_mutators()}}}},
      eclipser_dialect());
  // clang-format on
}
