// The limits of a frugal SolverStage, which leaves time for a fuzzer's other techniques.
//
// A trace's budget is a fraction of the campaign's cost so far, so no trace stalls it. Z3 gets only
// a share of all solving, because one query can cost it as much as a thousand cost Fuzzy-SAT.
#pragma once

#include <algorithm>
#include <cstdint>

#include <braid/stages/concolic/solver_budget.hpp>

namespace braid::concolic {

class FrugalPolicy {
 public:
  [[nodiscard]] static Work budget(Work campaign_cost) {
    return std::clamp(campaign_cost / 64, smallest_budget, SolverBudget::largest);
  }

  // Returns Z3's resource limit for the next query, or 0 if Z3 is to be skipped. Z3 may exceed its
  // share when no entry is waiting for its first trace.
  [[nodiscard]] std::uint32_t z3_limit(const SolverBudget& trace, Work campaign_cost,
                                       bool entries_wait) const {
    const bool overdrawn = spent_on_z3_ + trace.spent_on_z3() > z3_advance + spent_ / z3_share;
    if (overdrawn && entries_wait) return 0;
    return static_cast<std::uint32_t>(4 * static_cast<double>(budget(campaign_cost)) *
                                      SolverBudget::z3_rate);
  }

  void settle(const SolverBudget& trace) {
    spent_ += trace.spent();
    spent_on_z3_ += trace.spent_on_z3();
  }

 private:
  static constexpr Work smallest_budget = 50 * work_per_millisecond;
  static constexpr Work z3_advance = 100 * work_per_millisecond;
  static constexpr Work z3_share = 8;  // Z3 gets an eighth of all solving.

  Work spent_ = 0;
  Work spent_on_z3_ = 0;
};

}  // namespace braid::concolic
