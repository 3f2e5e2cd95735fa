// What solving may cost in a fuzzer whose other techniques could use the time.
//
// A trace's allowance grows with the campaign, so that no one trace holds it up. One query can cost
// Z3 as much as a thousand cost Fuzzy-SAT, so Z3 lives on a share of what the rest has cost.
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

  // Z3's resource limit for the next query, which is 0 if it is not to be asked. When no other
  // entry is waiting, it need not save for one.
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
  static constexpr Work z3_share = 8;  // One part in this many.

  Work spent_ = 0;
  Work spent_on_z3_ = 0;
};

}  // namespace braid::concolic
