// Fuzzy-SAT (Borzacchiello, Coppa and Demetrescu, "Fuzzolic: mixing fuzzing and concolic
// execution", section 4): an approximate solver that mutates the seed, which already satisfies the
// path, until it satisfies the branch too.
//
// Its budget counts evaluations and its random choices are seeded, so the same queries in the same
// order get the same answers.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <braid/solvers/answer_cache.hpp>
#include <braid/solvers/fuzzy/phases.hpp>
#include <braid/solvers/solver.hpp>

namespace braid::solvers {

struct FuzzyOptions {
  std::vector<Phase> phases = default_phases();  // Insert your own anywhere.
  std::vector<std::string> disabled{};           // Names from `parts()`.
  // The budget for one query, a few milliseconds by default. An evaluation is one operator applied
  // to one candidate.
  std::uint64_t max_evaluations = 30'000'000;
  std::uint64_t random_seed = 0;
  // Give solvers one cache to carry answers from trace to trace. By default each has its own.
  std::shared_ptr<AnswerCache> cache{};
  // Has the ranges, the phases and the multi-goal strategy do no more than the paper's.
  bool as_published = false;
  // Interrupts a query, whose answer is then `unknown`.
  std::function<bool()> should_stop{};

  void stop_when(std::function<bool()> condition) { should_stop = std::move(condition); }
  // Sets `as_published`, disables the parts that the paper lacks, and gives a query about a second.
  void follow_paper();

  // The phases and the other parts, in the order in which a query meets them.
  [[nodiscard]] std::vector<std::string> parts() const;
};

namespace detail {
class FuzzyEngine;
}

class FuzzySat : public Objectives<FuzzySat> {
 public:
  using Options = FuzzyOptions;

  // Throws std::invalid_argument if a disabled name is not that of a part.
  explicit FuzzySat(Path& path, Options options = {});
  FuzzySat(FuzzySat&&) noexcept;
  ~FuzzySat();

  // An input that satisfies `branch` and the path.
  [[nodiscard]] Answer solve(Expr branch, Optimistic optimistic = Optimistic::no);

  [[nodiscard]] Path& path() const { return path_; }
  [[nodiscard]] std::vector<PartCounters> counters() const;

 private:
  friend class Cascade;  // It gives Z3 a turn between the engine's steps.
  void solve_optimistically(Expr branch, Answer& answer);

  Path& path_;
  std::unique_ptr<detail::FuzzyEngine> engine_;
};

}  // namespace braid::solvers
