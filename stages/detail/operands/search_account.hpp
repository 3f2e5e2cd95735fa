// Limits a stage of InputToState that searches, such as for checksums. On most targets such a stage
// finds nothing, and one entry can keep it busy for thousands of runs.
#pragma once

#include <algorithm>

#include <braid/framework/context.hpp>

namespace braid::operands {

class SearchAccount {
 public:
  // The most for one visit, so that no other stage waits long.
  [[nodiscard]] static Work longest_visit(const Progress& campaign) {
    return advance + campaign.cost / 32;
  }

  // While entries wait for their first visit, the stage has a small share of the campaign, and what
  // its new edges and findings would have cost the campaign on average.
  [[nodiscard]] Work allowance(const Progress& campaign) const {
    const Work earned =
        advance + campaign.cost / 64 + campaign.cost / (finds_of(campaign) + 1) * finds_;
    return std::min(earned - std::min(earned, spent_), longest_visit(campaign));
  }

  void record(const Progress& before, const Progress& after) {
    spent_ += after.cost - before.cost;
    finds_ += finds_of(after) - finds_of(before);
  }

 private:
  static constexpr Work advance = 200 * work_per_millisecond;

  static std::uint64_t finds_of(const Progress& progress) {
    return progress.edges + progress.findings;
  }

  Work spent_ = 0;
  std::uint64_t finds_ = 0;
};

}  // namespace braid::operands
