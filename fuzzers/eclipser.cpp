// The fuzzer of "Grey-box Concolic Testing on Binary Code" (Choi, Jang, Han and Cha, ICSE 2019).
// docs/internals/eclipser.md maps the paper to these parts.
#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/feedbacks/new_crash_group.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_keyword.hpp>
#include <braid/feedbacks/new_path.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/schedulers/priority_scheduler.hpp>
#include <braid/fuzzers/eclipser_dialect.hpp>
#include <braid/stages/by_yield.hpp>
#include <braid/stages/calibrate.hpp>
#include <braid/stages/grey_concolic.hpp>
#include <braid/stages/havoc.hpp>
#include <braid/stages/input_to_state.hpp>
#include <braid/stages/sync.hpp>
#include <braid/stages/trim.hpp>

int main(int argc, char** argv) {
  using namespace braid;
  const std::vector<const char*> words = eclipser_words(argc, argv);
  // The original follows strcmp into the C library byte by byte. Today's compares in vector
  // registers, so PatchCalls and NewKeyword stand in for that.
  // clang-format off
  return run(static_cast<int>(words.size()), words.data(), Fuzzer{
      QemuExecutor{EdgeObserver{}, CmpObserver{}, CrashObserver{}},
      Keep{NewEdges{} || NewKeyword{} || NewPath{}},
      Report{(Crashed{} && (NewCrashGroup{} || NewEdges{})) || (TimedOut{} && NewEdges{})},
      PriorityScheduler{},
      Stages{Sync{}, Calibrate{}, Trim{},
             ByYield{GreyConcolicStage{},
                     InputToState{PatchCalls{}},
                     HavocStage{havoc_mutators()}}}},
      eclipser_dialect());
  // clang-format on
}
