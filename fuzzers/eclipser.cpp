// The fuzzer of "Grey-box Concolic Testing on Binary Code" (Choi, Jang, Han and Cha, ICSE 2019).
// docs/internals/eclipser.md maps the paper to these parts.
#include <braid/framework/schedulers/alternating_scheduler.hpp>
#include <braid/fuzzers/as_published.hpp>
#include <braid/fuzzers/eclipser_dialect.hpp>
#include <braid/fuzzers/prelude.hpp>
#include <braid/stages/alternate.hpp>

int main(int argc, char** argv) {
  using namespace braid;
  const std::vector<const char*> words = eclipser_words(argc, argv);
  // clang-format off
  const std::vector<std::string> additions = {
      "grey-scouts", "grey-back-off", "grey-ascii", "grey-short-probes", "grey-respawn",
      "grey-lines", "grey-strings", "grey-word-pairs", "grey-bisection", "grey-growth",
      "priority", "trim", "input-to-state", "new-keyword",
      // The mutators that AFL lacks.
      "step-byte", "insert-byte", "delete-byte", "swap-blocks", "shuffle-block", "change-number",
      "write-number", "change-field", "splice-overwrite", "splice-insert", "splice-append",
      "splice-argument"};
  // The original follows strcmp into the C library byte by byte. Today's C library compares in
  // vector registers, so PatchCalls and NewKeyword do that job.
  return run(static_cast<int>(words.size()), words.data(), Fuzzer{
      QemuExecutor{EdgeObserver{}, CmpObserver{}, CrashObserver{}},
      Keep{NewEdges{} || NewKeyword{} || NewPath{}},
      Report{(Crashed{} && (NewCrashGroup{} || NewEdges{})) || (TimedOut{} && NewEdges{})},
      Schedulers{PriorityScheduler{}, AlternatingScheduler{}},
      Stages{Sync{}, Calibrate{}, Trim{},
             Alternate{GreyConcolicStage{}, InputToState{PatchCalls{}},
                       HavocStage{havoc_mutators()}}}},
      with_as_published(eclipser_dialect(), additions));
  // clang-format on
}
