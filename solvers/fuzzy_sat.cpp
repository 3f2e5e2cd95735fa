#include <braid/solvers/fuzzy_sat.hpp>

#include <braid/solvers/fuzzy/engine.hpp>

namespace braid::solvers {

static_assert(Solver<FuzzySat>);

std::vector<std::string> FuzzyOptions::parts() const {
  using namespace detail::part;
  std::vector<std::string> names{seed, detail::part::cache, ranges};
  for (const Phase& phase : phases) names.push_back(phase.name);
  names.insert(names.end(), {multi_goal, local_search, optimistic});
  return names;
}

void FuzzyOptions::follow_paper() {
  as_published = true;
  disabled.insert(disabled.end(),
                  {detail::part::cache, "inversion", "sweep", detail::part::local_search});
  max_evaluations = 1'000'000'000;
}

FuzzySat::FuzzySat(Path& path, Options options)
    : path_(path), engine_(std::make_unique<detail::FuzzyEngine>(path, std::move(options))) {}
FuzzySat::FuzzySat(FuzzySat&&) noexcept = default;
FuzzySat::~FuzzySat() = default;

Answer FuzzySat::solve(Expr branch, Optimistic optimistic) {
  Answer answer = engine_->solve(branch);
  if (optimistic == Optimistic::yes) engine_->solve_optimistically(branch, answer);
  return answer;
}

std::vector<PartCounters> FuzzySat::counters() const { return engine_->counters(); }

}  // namespace braid::solvers
