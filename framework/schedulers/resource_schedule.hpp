// Resource scheduling as section IV-B of the Eclipser paper has it. A round's executions go first
// to grey-box concolic testing and then to random mutation, each in proportion to the new paths
// that it has found per execution. The paper gives no constants, so these are its authors' tool's.
#pragma once

#include <array>
#include <cstdint>
#include <deque>

namespace braid {

class ResourceSchedule {
 public:
  enum class Strategy : std::uint8_t { concolic, random };

  static constexpr std::uint64_t execs_per_round = 5000;
  static constexpr std::size_t rounds_remembered = 10;
  static constexpr double smallest_share = 0.1;

  [[nodiscard]] Strategy current() const { return current_; }
  // The executions that a strategy is given in this round.
  [[nodiscard]] std::uint64_t allowance(Strategy strategy) const;

  // Counts a turn of the current strategy, and switches if that has used up its allowance.
  void record(std::uint64_t execs, std::uint64_t paths);
  void switch_strategy();

  bool is_in_use = false;  // Its scheduler is the chosen one.

 private:
  struct Tally {
    std::uint64_t execs = 0;
    std::uint64_t paths = 0;
  };
  using Round = std::array<Tally, 2>;  // By strategy.

  [[nodiscard]] double efficiency(Strategy strategy) const;

  Strategy current_ = Strategy::concolic;
  std::uint64_t concolic_allowance_ = execs_per_round / 2;
  std::deque<Round> rounds_{1};  // The last is under way.
};

}  // namespace braid
