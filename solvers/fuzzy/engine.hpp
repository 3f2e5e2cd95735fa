// The implementation of FuzzySat, which is the paper's Algorithm 1: MUTATE (the phases), then the
// multi-goal strategy, local search and optimistic solving. It counts what each part decides.
#pragma once

#include <string_view>

#include <braid/solvers/fuzzy/search.hpp>
#include <braid/solvers/fuzzy_sat.hpp>

namespace braid::solvers::detail {

// The parts that are not phases.
namespace part {
inline constexpr const char* seed = "seed";
inline constexpr const char* cache = "cache";
inline constexpr const char* ranges = "ranges";
inline constexpr const char* multi_goal = "multi-goal";
inline constexpr const char* local_search = "local-search";
inline constexpr const char* optimistic = "optimistic";
}  // namespace part

class FuzzyEngine {
 public:
  FuzzyEngine(Path& path, FuzzyOptions options);

  [[nodiscard]] Answer solve(Expr branch);
  // If the last query's answer has no assignment, adds one that satisfies the branch alone.
  void solve_optimistically(Expr branch, Answer& answer);
  void remember(Expr branch, const Answer& answer);
  [[nodiscard]] const std::vector<PartCounters>& counters() const { return counters_; }

 private:
  struct Outcome {
    Answer answer{};
    std::string_view decided_by{};
    std::vector<NearMiss> near_misses{};  // The best first.
  };

  Outcome decide(Expr branch);
  Outcome mutate(const Problem& problem, std::uint64_t budget);
  Outcome run_phases(Search& search, const Problem& problem, std::uint64_t deadline);
  std::optional<Assignment> published_multi_goal(Expr branch, std::vector<NearMiss>& near_misses);
  std::optional<Assignment> multi_goal(Expr branch, std::vector<NearMiss> near_misses);
  std::optional<Assignment> meet_in_turn(Problem problem);

  void count_walks();

  [[nodiscard]] bool is_on(std::string_view part) const;
  [[nodiscard]] PartCounters& counters_of(std::string_view part);
  [[nodiscard]] std::uint64_t spent() const { return workspace_.checker.evaluations(); }
  // The evaluations for a query's first call of MUTATE, and for each later one.
  [[nodiscard]] std::uint64_t first_budget() const { return options_.max_evaluations / 3; }
  [[nodiscard]] std::uint64_t repair_budget() const { return options_.max_evaluations / 10; }
  // The evaluations that are reserved for local search.
  [[nodiscard]] std::uint64_t local_budget() const { return options_.max_evaluations / 3; }

  Path& path_;
  FuzzyOptions options_;
  std::vector<PartCounters> counters_;
  Metadata metadata_;
  Ranges pathless_ranges_;
  Workspace workspace_;
  SparseSet scratch_;
  std::optional<Assignment> best_near_miss_;  // Of the last query.
  std::uint64_t terms_walked_ = 0;            // When they were last counted.
  std::uint64_t deadline_ = 0;  // The count of evaluations at which this query is given up.
};

}  // namespace braid::solvers::detail
