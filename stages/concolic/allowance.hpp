// How much solving one trace may have. By default it counts the solver's own work, so that a seeded
// campaign repeats; given a limit in time, it looks at the clock instead.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include <braid/solvers/solver.hpp>

namespace braid::concolic {

class Allowance {
 public:
  Allowance(std::optional<std::uint64_t> milliseconds, std::function<bool()> should_stop)
      : deadline_(milliseconds
                      ? std::optional(Clock::now() + std::chrono::milliseconds(*milliseconds))
                      : std::nullopt),
        should_stop_(std::move(should_stop)) {}

  // After each call of the solver, with all that it has done for this trace.
  void charge(std::span<const solvers::PartCounters> counters, bool for_address) {
    double total = 0;
    for (const solvers::PartCounters& part : counters) {
      total += static_cast<double>(part.work) / (part.name == "z3" ? z3_rate : evaluation_rate);
    }
    const double cost = total - std::exchange(solver_total_, total) + seconds_per_call;
    spent_ += cost;
    if (for_address) spent_on_addresses_ += cost;
  }

  // Addresses get only a share, so that they cannot keep later branches from being solved.
  [[nodiscard]] bool exhausted(bool for_address = false) const {
    if (should_stop_()) return true;
    if (deadline_) return Clock::now() >= *deadline_;
    return spent_ >= seconds || (for_address && spent_on_addresses_ >= seconds / 4);
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Work is turned into rough seconds. Nothing depends on the accuracy of these rates.
  static constexpr double seconds = 4;
  static constexpr double z3_rate = 4e6;
  static constexpr double evaluation_rate = 2e9;
  static constexpr double seconds_per_call = 1e-4;

  std::optional<Clock::time_point> deadline_;
  std::function<bool()> should_stop_;
  double solver_total_ = 0;
  double spent_ = 0;
  double spent_on_addresses_ = 0;
};

// A solver that gives up once the allowance is spent, even amid a search for a minimum.
template <solvers::Solver Solver>
class Rationed : public solvers::Objectives<Rationed<Solver>> {
 public:
  Rationed(Solver& solver, solvers::Path& path, Allowance& allowance, bool for_address)
      : solver_(solver), path_(path), allowance_(allowance), for_address_(for_address) {}

  solvers::Answer solve(solvers::Expr goal, solvers::Optimistic optimistic = {}) {
    if (allowance_.exhausted(for_address_)) return {};
    solvers::Answer answer = solver_.solve(goal, optimistic);
    allowance_.charge(solver_.counters(), for_address_);
    return answer;
  }

  [[nodiscard]] solvers::Path& path() const { return path_; }

 private:
  Solver& solver_;
  solvers::Path& path_;
  Allowance& allowance_;
  bool for_address_;
};

}  // namespace braid::concolic
