// A phase of one's own for Fuzzy-SAT, in a concolic fuzzer. No solver inverts a good hash, but a
// program that hashes a word usually hopes for a keyword, so this phase tries some.
#include <braid/fuzzers/prelude.hpp>
#include <braid/solvers/fuzzy/search.hpp>
#include <braid/stages/concolic_tracer.hpp>
#include <braid/stages/solver.hpp>

using namespace braid;

static void try_keywords(solvers::Search& search) {
  std::vector<std::uint32_t> bytes(search.bytes().begin(), search.bytes().end());
  std::ranges::sort(bytes);
  for (const std::string_view word : {"continue", "function", "template", "volatile", "return"}) {
    if (word.size() != bytes.size()) continue;
    for (std::size_t i = 0; i < word.size(); ++i) search.set(bytes[i], view_of(word)[i]);
    search.submit();
  }
}

int main(int argc, char** argv) {
  ChosenSolver::Options solver;
  std::vector<solvers::Phase>& phases = solver.cascade.fuzzy.phases;
  phases.insert(phases.begin(), {"keywords", try_keywords});

  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}, TraceObserver{}},
      Keep{NewEdges{}},
      Report{Crashed{} && NewEdges{}},
      OnceEachScheduler{},
      Stages{ConcolicTracer{}, SolverStage{solver}},
  };
  return run(argc, argv, std::move(fuzzer));
}
