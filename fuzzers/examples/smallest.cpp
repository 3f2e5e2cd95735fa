// The smallest useful fuzzer: mutate at random, keep what takes a new edge, and report crashes.
//
//   smallest -i seeds -o out -- readelf -a @@
#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/power_scheduler.hpp>
#include <braid/stages/calibrate.hpp>
#include <braid/stages/havoc.hpp>
#include <braid/stages/trim.hpp>

int main(int argc, char** argv) {
  using namespace braid;
  // clang-format off
  return run(argc, argv, Fuzzer{
      QemuExecutor{EdgeObserver{}},
      Keep{NewEdges{}},
      Report{Crashed{} && NewEdges{}},
      PowerScheduler{},
      Stages{Calibrate{}, Trim{}, HavocStage{havoc_mutators()}}});
  // clang-format on
}
