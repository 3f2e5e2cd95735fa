// Fuzzolic (Borzacchiello, Coppa and Demetrescu, Computers & Security 2021): concolic execution of
// binaries, alone or beside AFL++. See docs/internals/fuzzolic.md.
#include <braid/fuzzers/as_published.hpp>
#include <braid/fuzzers/fuzzolic_dialect.hpp>
#include <braid/fuzzers/prelude.hpp>
#include <braid/stages/concolic_tracer.hpp>
#include <braid/stages/solver.hpp>

int main(int argc, char** argv) {
  using namespace braid;
  // clang-format off
  return run(argc, argv, Fuzzer{
      QemuExecutor{EdgeObserver{}, TraceObserver{}, CrashObserver{}},
      Keep{NewEdges{}},
      Report{(Crashed{} && (NewCrashGroup{} || NewEdges{})) || (TimedOut{} && NewEdges{})},
      OnceEachScheduler{},
      Stages{Sync{}, Calibrate{}, ConcolicTracer{ConcolicTracer::Essential::yes},
             SolverStage{ChosenSolver::Options{"fuzzy"}}}},
      with_as_published(fuzzolic_dialect(), {"filter-buckets", "follow-ups", "solver-refinements",
                                             "tables", "back-off", "bugs"}));
  // clang-format on
}
