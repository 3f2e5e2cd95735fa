// The budget for solving the queries of one trace. By default it counts the solver's work, so that
// a seeded campaign repeats. If it is given a time limit, it uses the clock instead.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include <braid/base/records/execution.hpp>
#include <braid/solvers/solver.hpp>

namespace braid::concolic {

class SolverBudget {
 public:
  static constexpr Work largest = 4000 * work_per_millisecond;
  // The paper names no limit for a trace. This is that of QSYM, whose set-up it follows.
  static constexpr Work as_published = 90'000 * work_per_millisecond;
  // How much of Z3's resource count (`rlimit`) equals one unit of work.
  static constexpr double z3_rate = 0.04;

  SolverBudget(std::optional<std::uint64_t> milliseconds, std::function<bool()> should_stop,
               Work limit = largest)
      : deadline_(milliseconds
                      ? std::optional(Clock::now() + std::chrono::milliseconds(*milliseconds))
                      : std::nullopt),
        should_stop_(std::move(should_stop)),
        limit_(limit) {}

  // Call it after each query. `counters` are the solver's totals for this trace so far.
  void charge(std::span<const solvers::PartCounters> counters, bool for_address);

  // Time that is spent waiting for the trace does not count.
  void pause() { paused_ = Clock::now(); }
  void resume() {
    if (paused_ && deadline_) *deadline_ += Clock::now() - *paused_;
    paused_.reset();
  }

  // Queries about addresses get only a quarter of the work, which leaves some for later branches.
  [[nodiscard]] bool exhausted(bool for_address = false) const;

  [[nodiscard]] Work spent() const { return spent_; }
  [[nodiscard]] Work spent_on_z3() const { return spent_on_z3_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<Clock::time_point> deadline_;
  std::optional<Clock::time_point> paused_;
  std::function<bool()> should_stop_;
  Work limit_;
  std::uint64_t evaluations_ = 0;
  std::uint64_t z3_resources_ = 0;
  Work spent_ = 0;
  Work spent_on_addresses_ = 0;
  Work spent_on_z3_ = 0;
};

// Wraps a solver so that it answers `unknown` once the budget is spent, even inside `solve_min`.
template <solvers::Solver Solver>
class BudgetedSolver : public solvers::Objectives<BudgetedSolver<Solver>> {
 public:
  BudgetedSolver(Solver& solver, solvers::Path& path, SolverBudget& budget, bool for_address)
      : solver_(solver), path_(path), budget_(budget), for_address_(for_address) {}

  solvers::Answer solve(solvers::Expr goal, solvers::Optimistic optimistic = {}) {
    if (budget_.exhausted(for_address_)) return {};
    solvers::Answer answer = solver_.solve(goal, optimistic);
    budget_.charge(solver_.counters(), for_address_);
    return answer;
  }

  [[nodiscard]] solvers::Path& path() const { return path_; }

 private:
  Solver& solver_;
  solvers::Path& path_;
  SolverBudget& budget_;
  bool for_address_;
};

}  // namespace braid::concolic
