// What solving may cost in a fuzzer whose other techniques could use the time.
//
// A trace's allowance grows with the campaign, so that no one trace holds it up. One query can cost
// Z3 as much as a thousand cost Fuzzy-SAT, so Z3 lives on a share of what the rest has cost.
#pragma once

#include <algorithm>
#include <cstdint>

#include <braid/stages/concolic/allowance.hpp>

namespace braid::concolic {

class Thrift {
 public:
  [[nodiscard]] static Work allowance(Work campaign_cost) {
    return std::clamp(campaign_cost / 64, smallest_allowance, Allowance::largest);
  }

  // Z3's resource limit for the next query, which is 0 if it is not to be asked. When no other
  // entry is waiting, it need not save for one.
  [[nodiscard]] std::uint32_t z3_limit(const Allowance& trace, Work campaign_cost,
                                       bool entries_wait) const {
    const bool overdrawn = spent_on_z3_ + trace.spent_on_z3() > z3_advance + spent_ / z3_share;
    if (overdrawn && entries_wait) return 0;
    return static_cast<std::uint32_t>(4 * static_cast<double>(allowance(campaign_cost)) *
                                      Allowance::z3_rate);
  }

  void settle(const Allowance& trace) {
    spent_ += trace.spent();
    spent_on_z3_ += trace.spent_on_z3();
  }

 private:
  static constexpr Work smallest_allowance = 50 * work_per_millisecond;
  static constexpr Work z3_advance = 100 * work_per_millisecond;
  static constexpr Work z3_share = 8;  // One part in this many.

  Work spent_ = 0;
  Work spent_on_z3_ = 0;
};

}  // namespace braid::concolic
