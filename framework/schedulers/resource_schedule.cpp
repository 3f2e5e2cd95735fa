#include <braid/framework/schedulers/resource_schedule.hpp>

#include <algorithm>
#include <cmath>

namespace braid {

std::uint64_t ResourceSchedule::allowance(Strategy strategy) const {
  return strategy == Strategy::concolic ? concolic_allowance_
                                        : execs_per_round - concolic_allowance_;
}

void ResourceSchedule::record(std::uint64_t execs, std::uint64_t paths) {
  Tally& tally = rounds_.back()[static_cast<std::size_t>(current_)];
  tally.execs += execs;
  tally.paths += paths;
  if (tally.execs >= allowance(current_)) switch_strategy();
}

void ResourceSchedule::switch_strategy() {
  current_ = current_ == Strategy::concolic ? Strategy::random : Strategy::concolic;
  if (current_ == Strategy::random) return;

  const double both = efficiency(Strategy::concolic) + efficiency(Strategy::random);
  const double share = both > 0 ? efficiency(Strategy::concolic) / both : 0.5;
  concolic_allowance_ = static_cast<std::uint64_t>(
      std::llround(execs_per_round * std::clamp(share, smallest_share, 1 - smallest_share)));
  if (rounds_.size() == rounds_remembered) rounds_.pop_front();
  rounds_.emplace_back();
}

double ResourceSchedule::efficiency(Strategy strategy) const {
  Tally sum;
  for (const Round& round : rounds_) {
    sum.execs += round[static_cast<std::size_t>(strategy)].execs;
    sum.paths += round[static_cast<std::size_t>(strategy)].paths;
  }
  return sum.execs > 0 ? static_cast<double>(sum.paths) / static_cast<double>(sum.execs) : 0;
}

}  // namespace braid
