#include <braid/solvers/fuzzy_sat.hpp>

#include <braid/solvers/fuzzy/intervals/reasoner.hpp>

namespace braid::solvers {

static_assert(Solver<FuzzySat>);

std::vector<std::string> FuzzyOptions::parts() const {
  using namespace detail::part;
  std::vector<std::string> names{seed, detail::part::cache, ranges};
  for (const Phase& phase : phases) names.push_back(phase.name);
  names.insert(names.end(), {multi_goal, local_search, optimistic});
  return names;
}

FuzzySat::FuzzySat(Path& path, Options options)
    : path_(path), reasoner_(std::make_unique<detail::Reasoner>(path, std::move(options))) {}
FuzzySat::FuzzySat(FuzzySat&&) noexcept = default;
FuzzySat::~FuzzySat() = default;

Answer FuzzySat::solve(Expr branch, Optimistic optimistic) {
  Answer answer = reasoner_->solve(branch);
  if (optimistic == Optimistic::yes) solve_optimistically(branch, answer);
  return answer;
}

void FuzzySat::solve_optimistically(Expr branch, Answer& answer) {
  reasoner_->solve_optimistically(branch, answer);
}

void FuzzySat::remember(Expr branch, const Answer& answer) { reasoner_->remember(branch, answer); }

std::vector<PartCounters> FuzzySat::counters() const { return reasoner_->counters(); }

}  // namespace braid::solvers
