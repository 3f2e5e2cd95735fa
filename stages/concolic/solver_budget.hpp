// How much solving one trace may have. By default it counts the solver's own work, so that a seeded
// campaign repeats; given a limit in time, it looks at the clock instead.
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
  // A unit of work, in Z3's resource count.
  static constexpr double z3_rate = 0.04;

  SolverBudget(std::optional<std::uint64_t> milliseconds, std::function<bool()> should_stop,
               Work limit = largest)
      : deadline_(milliseconds
                      ? std::optional(Clock::now() + std::chrono::milliseconds(*milliseconds))
                      : std::nullopt),
        should_stop_(std::move(should_stop)),
        limit_(limit) {}

  // After each call of the solver, with all that it has done for this trace.
  void charge(std::span<const solvers::PartCounters> counters, bool for_address);

  // Time that is spent waiting for the trace does not count.
  void pause() { paused_ = Clock::now(); }
  void resume() {
    if (paused_ && deadline_) *deadline_ += Clock::now() - *paused_;
    paused_.reset();
  }

  // Addresses get only a share, so that they cannot keep later branches from being solved.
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

// A solver that gives up once the allowance is spent, even amid a search for a minimum.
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
