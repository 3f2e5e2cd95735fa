// Resource scheduling (section IV-B of the Eclipser paper). Each strategy, here a stage, gets work
// in proportion to its efficiency: its yield (new coverage) over its cost in recent rounds.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include <braid/base/records/execution.hpp>

namespace braid::detail {

class YieldShares {
 public:
  // Rounds lengthen as finds get rarer, so that those remembered span the campaign's last quarter.
  static constexpr std::size_t rounds_remembered = 10;
  static constexpr Work shortest_round = 100 * work_per_millisecond;
  static constexpr Work longest_round = 30'000 * work_per_millisecond;
  // A weight is a strategy's efficiency over that of all together. It has a lower limit because a
  // strategy that is stuck now may be the only one to make progress later.
  static constexpr double smallest_weight = 1.0 / 16;
  static constexpr double largest_weight = 4;
  // The strategies that work on the scheduler's entry do best with many different entries. So no
  // other strategy gets more than this many times their work.
  static constexpr double largest_share_on_top = 4;

  // Adds a strategy. Those that work on the scheduler's entry share the budget of a turn, and the
  // others get their part on top.
  void add(bool on_schedule);

  // Gives each strategy its allowance of work. Unused work expires, but an overdraft carries over.
  void start_turn(Work budget);
  [[nodiscard]] Work allowance(std::size_t strategy) const;
  void record(std::size_t strategy, Work cost, double yield);

  [[nodiscard]] double weight(std::size_t strategy) const { return strategies_[strategy].weight; }

 private:
  struct Tally {
    double cost = 0;
    double yield = 0;
  };

  struct Strategy {
    bool on_schedule;
    double weight = 1;
    double balance = 0;
    double cost_since_find = 0;
    bool is_idle = false;         // It had nothing to do in its last turn.
    std::deque<Tally> rounds{1};  // The last is under way.
  };

  void end_round();

  std::vector<Strategy> strategies_;
  Work cost_ = 0;
  Work end_of_round_ = shortest_round;
};

}  // namespace braid::detail
