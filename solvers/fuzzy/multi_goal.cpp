// The multi-goal strategy: takes a candidate that satisfies the branch but breaks part of the path,
// and makes each broken constraint a goal in turn. It is greedy, and never backtracks within a
// start.
#include <algorithm>

#include <braid/solvers/fuzzy/engine.hpp>

namespace braid::solvers::detail {
namespace {

// The strategy starts from this many near misses, and follows each greedily through
// this many conflicts beyond those that it starts with.
constexpr std::size_t max_starts = 4;
constexpr std::size_t max_new_conflicts = 32;

// While the budget lasts, it tries again with other random choices.
constexpr unsigned max_rounds = 2;

// Each step visits all the conditions, and one visit takes about as long as this many evaluations.
constexpr std::uint64_t condition_cost = 256;

std::vector<Problem> starts_from(Expr branch, const std::vector<Expr>& pieces,
                                 const std::vector<NearMiss>& near_misses) {
  std::vector<Problem> starts;
  for (const NearMiss& miss : near_misses) {
    const auto is_alike = [&](const Problem& other) { return other.outstanding == miss.violated; };
    if (starts.size() == max_starts || std::ranges::any_of(starts, is_alike)) continue;
    starts.push_back({.base = miss.assignment, .achieved = {branch}, .outstanding = miss.violated});
  }
  // A conjunction is solved piece by piece, and then in reverse.
  if (pieces.size() > 1) {
    starts.push_back({.outstanding = pieces});
    starts.push_back({.outstanding = {pieces.rbegin(), pieces.rend()}});
  }
  return starts;
}

}  // namespace

// Lines 5 to 15 of the paper's Algorithm 1. Its last assignment becomes the best near miss.
std::optional<Assignment> FuzzyEngine::published_multi_goal(Expr branch,
                                                            std::vector<NearMiss>& near_misses) {
  if (near_misses.empty()) return {};
  Problem problem{.base = near_misses.front().assignment, .achieved = {branch}, .fixes_base = true};
  Evaluator& base = workspace_.checker.base();
  base.assign(problem.base);
  for (const Conflict* conflict : metadata_.conflicts_with(path_.bytes_of(branch))) {
    if (base.holds(conflict->constraint)) continue;
    problem.goal = conflict->constraint;
    problem.outstanding = {problem.goal};
    Outcome step = mutate(problem, repair_budget());
    if (step.answer.verdict == Verdict::sat) {
      problem.base = std::move(*step.answer.assignment);
    } else if (!step.near_misses.empty()) {
      problem.base = std::move(step.near_misses.front().assignment);
    } else {
      break;
    }
    if (path_.is_solved_by(problem.base, branch)) return std::move(problem.base);
    base.assign(problem.base);
    near_misses.front().assignment = problem.base;
  }
  return {};
}

// Unlike the paper's, it has several starts, follows new conflicts, and keeps a goal that it has
// met as a constraint instead of fixing its bytes.
std::optional<Assignment> FuzzyEngine::multi_goal(Expr branch, std::vector<NearMiss> near_misses) {
  const auto pieces = conjuncts(branch);
  for (unsigned round = 0; round < max_rounds && !workspace_.checker.is_past(deadline_); ++round) {
    if (round > 0) {
      Outcome retry = mutate({.goal = branch, .is_retry = true}, repair_budget());
      if (retry.answer.verdict == Verdict::sat) return retry.answer.assignment;
      near_misses = std::move(retry.near_misses);
      std::ranges::shuffle(near_misses, workspace_.random);
    }
    for (Problem& start : starts_from(branch, pieces, near_misses)) {
      start.is_retry = round > 0;
      if (auto assignment = meet_in_turn(std::move(start))) return assignment;
    }
  }
  return {};
}

// Makes each outstanding condition a goal, and never gives up one that it has achieved.
std::optional<Assignment> FuzzyEngine::meet_in_turn(Problem problem) {
  auto& outstanding = problem.outstanding;
  std::size_t new_conflicts = 0;
  while (!workspace_.checker.is_past(deadline_)) {
    workspace_.checker.charge((outstanding.size() + problem.achieved.size()) * condition_cost);
    // Conditions that now hold are checked from here on, as conflicts or as achieved goals.
    Evaluator& base = workspace_.checker.base();
    base.assign(problem.base);
    std::erase_if(outstanding, [&](Expr condition) {
      if (!base.holds(condition)) return false;
      if (!path_.contains(condition)) problem.achieved.push_back(condition);
      return true;
    });
    if (outstanding.empty()) return std::move(problem.base);

    if (problem.is_retry) std::ranges::shuffle(outstanding, workspace_.random);
    problem.goal = outstanding.front();
    Outcome step = mutate(problem, repair_budget());
    if (step.answer.verdict == Verdict::sat) {
      problem.base = std::move(*step.answer.assignment);
    } else if (!step.near_misses.empty() && ++new_conflicts <= max_new_conflicts) {
      NearMiss& best = step.near_misses.front();
      problem.base = std::move(best.assignment);
      outstanding.insert(outstanding.end(), best.violated.begin(), best.violated.end());
    } else {
      break;
    }
    problem.achieved.push_back(problem.goal);
    outstanding.erase(outstanding.begin());
  }
  return {};
}

}  // namespace braid::solvers::detail
