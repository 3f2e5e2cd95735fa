// Resource scheduling (section IV-B of the Eclipser paper): each strategy's share of the executions
// follows its efficiency, the new paths that it has lately found for each execution.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace braid {

class YieldShares {
 public:
  static constexpr std::uint64_t execs_per_round = 5000;
  static constexpr std::size_t rounds_remembered = 10;
  // No strategy starves, since the one that is stuck now may be the only way on later.
  static constexpr double smallest_share = 0.1;

  // The shares start out equal.
  explicit YieldShares(std::size_t strategies = 0);

  void record(std::size_t strategy, std::uint64_t execs, std::uint64_t paths);

  // They add up to 1.
  [[nodiscard]] const std::vector<double>& shares() const { return shares_; }

 private:
  struct Tally {
    std::uint64_t execs = 0;
    std::uint64_t paths = 0;
  };

  [[nodiscard]] double efficiency(std::size_t strategy) const;
  void end_round();

  std::vector<double> shares_;
  std::deque<std::vector<Tally>> rounds_;  // The last is under way.
  std::uint64_t execs_in_round_ = 0;
};

}  // namespace braid
