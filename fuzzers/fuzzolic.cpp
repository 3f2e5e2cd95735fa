// Fuzzolic (Borzacchiello, Coppa and Demetrescu, Computers & Security 2021): concolic execution of
// binaries, alone or beside AFL++. See docs/internals/fuzzolic.md.
#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/feedbacks/new_crash_group.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/schedulers/once_each_scheduler.hpp>
#include <braid/fuzzers/fuzzolic_dialect.hpp>
#include <braid/stages/calibrate.hpp>
#include <braid/stages/concolic_tracer.hpp>
#include <braid/stages/solver.hpp>
#include <braid/stages/sync.hpp>

int main(int argc, char** argv) {
  using namespace braid;
  // clang-format off
  return run(argc, argv, Fuzzer{
      QemuExecutor{EdgeObserver{}, TraceObserver{}, CrashObserver{}},
      Keep{NewEdges{}},
      Report{(Crashed{} && (NewCrashGroup{} || NewEdges{})) || (TimedOut{} && NewEdges{})},
      OnceEachScheduler{},
      Stages{Sync{}, Calibrate{}, ConcolicTracer{ConcolicTracer::Essential::yes}, SolverStage{}}},
      fuzzolic_dialect());
  // clang-format on
}
