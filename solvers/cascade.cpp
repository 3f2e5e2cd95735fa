#include <braid/solvers/cascade.hpp>

#include <braid/solvers/fuzzy/engine.hpp>

namespace braid::solvers {

static_assert(Solver<Cascade>);

std::vector<std::string> CascadeOptions::parts() const {
  auto names = fuzzy.parts();
  names.emplace_back("z3");
  return names;
}

Cascade::Cascade(Path& path, Options options)
    : use_z3_(std::erase(options.fuzzy.disabled, "z3") == 0),
      fuzzy_(path, std::move(options.fuzzy)),
      z3_(path, options.z3) {}

Answer Cascade::solve(Expr branch, Optimistic optimistic) {
  Answer answer = fuzzy_.solve(branch);
  if (answer.verdict == Verdict::unknown && use_z3_ && !z3_rests_) {
    answer = z3_.solve(branch);
    fuzzy_.engine_->remember(branch, answer);
  }
  if (optimistic == Optimistic::yes) fuzzy_.engine_->solve_optimistically(branch, answer);
  return answer;
}

std::vector<PartCounters> Cascade::counters() const {
  auto all = fuzzy_.counters();
  all.push_back(z3_.counters().front());
  return all;
}

}  // namespace braid::solvers
