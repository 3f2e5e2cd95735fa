#include <braid/solvers/fuzzy/engine.hpp>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include <braid/solvers/fuzzy/local_search.hpp>

namespace braid::solvers::detail {
namespace {

// A goal over more bytes than this is mutated in its least constrained bytes only.
constexpr std::size_t max_free_bytes = 4096;

}  // namespace

FuzzyEngine::FuzzyEngine(Path& path, FuzzyOptions options)
    : path_(path),
      options_(std::move(options)),
      metadata_(path, is_on(part::ranges), options_.as_published),
      workspace_{
          {path, metadata_}, Evaluator{path.seed()}, ByteTables{path}, options_.as_published} {
  workspace_.checker.should_stop = options_.should_stop;
  const auto names = options_.parts();
  for (const std::string& name : options_.disabled) {
    if (std::ranges::count(names, name) == 0) {
      throw std::invalid_argument("Fuzzy-SAT has no part named '" + name + "'");
    }
  }
  for (const std::string& name : names) counters_.push_back({name});
  std::erase_if(options_.phases, [&](const Phase& phase) { return !is_on(phase.name); });
  if (!options_.cache) options_.cache = std::make_shared<AnswerCache>();
}

bool FuzzyEngine::is_on(std::string_view part) const {
  return std::ranges::count(options_.disabled, part) == 0;
}

PartCounters& FuzzyEngine::counters_of(std::string_view part) {
  return *std::ranges::find(counters_, part, &PartCounters::name);
}

// Analysing and compiling a very deep expression takes far longer than its few evaluations. The
// caller's own cost for a query covers an ordinary one.
void FuzzyEngine::count_walks() {
  constexpr std::uint64_t ordinary = 1000;
  constexpr std::uint64_t evaluations_per_term = 20;
  const std::uint64_t total = path_.terms_walked() + metadata_.terms_walked() +
                              pathless_ranges_.terms_walked() +
                              workspace_.checker.program().terms_walked();
  const std::uint64_t walked = total - std::exchange(terms_walked_, total);
  if (walked > ordinary)
    counters_of(part::ranges).work += (walked - ordinary) * evaluations_per_term;
}

void FuzzyEngine::remember(Expr branch, const Answer& answer) {
  if (is_on(part::cache)) options_.cache->insert(path_, branch, answer);
}

Answer FuzzyEngine::solve(Expr branch) {
  require_condition(branch);
  Outcome outcome = decide(branch);
  count_walks();
  Answer& answer = outcome.answer;
  if (answer.verdict == Verdict::sat && !path_.is_solved_by(*answer.assignment, branch)) {
    throw std::logic_error("Fuzzy-SAT's two evaluators disagree; please report this query");
  }
  if (answer.verdict != Verdict::unknown) counters_of(outcome.decided_by).count(answer);
  // An answer that needed no search is as quick to find again as to look up, so it is not cached.
  const std::string_view by = outcome.decided_by;
  if (by != part::seed && by != part::cache && by != part::ranges) remember(branch, answer);
  best_near_miss_.reset();
  if (!outcome.near_misses.empty()) best_near_miss_ = outcome.near_misses.front().assignment;
  return std::move(answer);
}

FuzzyEngine::Outcome FuzzyEngine::decide(Expr branch) {
  const bool is_fixed = path_.bytes_of(branch).empty();
  if (is_on(part::seed)) {
    if (path_.seed().value(branch) != 0) return {{Verdict::sat, Assignment{}}, part::seed};
    if (is_fixed) return {{Verdict::unsat}, part::seed};
  }
  if (is_on(part::cache)) {
    if (auto known = options_.cache->find(path_, branch)) return {std::move(*known), part::cache};
  }

  metadata_.catch_up();
  workspace_.random.seed(options_.random_seed ^ branch.digest());
  deadline_ = spent() + options_.max_evaluations - (is_on(part::local_search) ? local_budget() : 0);
  Outcome outcome = mutate({.goal = branch}, first_budget());
  if (outcome.answer.verdict == Verdict::unknown && is_on(part::multi_goal)) {
    const std::uint64_t before = spent();
    auto assignment = options_.as_published ? published_multi_goal(branch, outcome.near_misses)
                                            : multi_goal(branch, outcome.near_misses);
    counters_of(part::multi_goal).work += spent() - before;
    if (assignment) return {{Verdict::sat, std::move(assignment)}, part::multi_goal};
  }
  if (outcome.answer.verdict == Verdict::unknown && is_on(part::local_search)) {
    metadata_.ranges().forget();
    const std::uint64_t before = spent();
    auto assignment =
        LocalSearch{path_, metadata_, workspace_, scratch_}.solve(branch, before + local_budget());
    counters_of(part::local_search).work += spent() - before;
    if (assignment) return {{Verdict::sat, std::move(assignment)}, part::local_search};
  }
  return outcome;
}

FuzzyEngine::Outcome FuzzyEngine::mutate(const Problem& problem, std::uint64_t budget) {
  // Narrowing the ranges by earlier goals freezes only the bytes for which they leave one value.
  Ranges& ranges = problem.ignore_path ? pathless_ranges_ : metadata_.ranges();
  ranges.forget();
  const auto suppose = [&](Expr e) { return !metadata_.gives_ranges(e) || ranges.suppose(e); };
  if (!std::ranges::all_of(problem.achieved, suppose) || !suppose(problem.goal)) {
    return {{Verdict::unsat}, part::ranges};
  }

  Checker& checker = workspace_.checker;
  checker.base().assign(problem.base);
  std::vector<std::uint32_t> free;
  std::ranges::copy_if(path_.bytes_of(problem.goal), std::back_inserter(free), [&](auto byte) {
    const bool is_fixed =
        problem.fixes_base && std::ranges::count(problem.base, byte, &ByteValue::byte) > 0;
    return !is_fixed && ranges.values_of(byte).has_other_than(checker.base().byte(byte));
  });
  std::ranges::sort(free, {},
                    [&](auto byte) { return std::pair{metadata_.conflict_count(byte), byte}; });
  const bool has_all_bytes = free.size() <= max_free_bytes;
  if (!has_all_bytes) free.resize(max_free_bytes);
  if (!checker.start(problem, free)) return {};

  Search search{problem.goal, free, analyse(problem.goal, scratch_), ranges, workspace_};
  Outcome outcome = run_phases(search, problem, std::min(deadline_, spent() + budget));
  if (outcome.answer.verdict == Verdict::unsat && !has_all_bytes) return {};
  return outcome;
}

FuzzyEngine::Outcome FuzzyEngine::run_phases(Search& search, const Problem& problem,
                                             std::uint64_t deadline) {
  Checker& checker = workspace_.checker;
  // The first phases to run supply the near misses, so a retry starts elsewhere.
  const std::size_t count = options_.phases.size();
  const std::size_t first = problem.is_retry ? search.random(count) : 0;
  for (std::size_t i = 0; i < count && !checker.is_past(deadline) && !search.exhausted_; ++i) {
    const Phase& phase = options_.phases[(first + i) % count];
    // No phase but the last may take more than half of what is left.
    const std::uint64_t before = spent();
    search.deadline_ = i + 1 == count ? deadline : std::midpoint(before, deadline);
    phase.run(search);
    search.flush();
    if (problem.is_first_attempt()) counters_of(phase.name).work += spent() - before;
    if (checker.solution()) return {{Verdict::sat, checker.solution()}, phase.name};
    if (search.exhausted_ && checker.all_refuted()) return {{Verdict::unsat}, phase.name};
  }
  Outcome outcome;
  outcome.near_misses = checker.rank_near_misses();
  if (search.exhausted_) std::erase_if(outcome.near_misses, std::not_fn(&NearMiss::repairable));
  return outcome;
}

// Uses the best near miss if there is one, and otherwise runs the paper's MUTATEOPT.
void FuzzyEngine::solve_optimistically(Expr branch, Answer& answer) {
  if (answer.assignment || !is_on(part::optimistic) || branch.is_constant()) return;
  PartCounters& counters = counters_of(part::optimistic);
  std::optional<Assignment> assignment = best_near_miss_;
  if (!assignment) {
    const std::uint64_t before = spent();
    deadline_ = before + first_budget();
    assignment = mutate({.goal = branch, .ignore_path = true}, first_budget()).answer.assignment;
    counters.work += spent() - before;
  }
  if (!assignment || !path_.satisfies(*assignment, branch)) return;
  // The assignment may happen to satisfy the path too, which makes the answer sat.
  const bool lucky = answer.verdict == Verdict::unknown && path_.violated_by(*assignment).empty();
  ++(lucky ? counters.sat : counters.optimistic);
  answer = {lucky ? Verdict::sat : answer.verdict, std::move(assignment)};
}

}  // namespace braid::solvers::detail
