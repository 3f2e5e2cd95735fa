#include <braid/stages/yield_shares.hpp>

#include <algorithm>
#include <numeric>

namespace braid {

YieldShares::YieldShares(std::size_t strategies)
    : shares_(strategies, 1 / static_cast<double>(std::max<std::size_t>(strategies, 1))),
      rounds_(1, std::vector<Tally>(strategies)) {}

void YieldShares::record(std::size_t strategy, std::uint64_t execs, std::uint64_t paths) {
  rounds_.back()[strategy].execs += execs;
  rounds_.back()[strategy].paths += paths;
  execs_in_round_ += execs;
  if (execs_in_round_ >= execs_per_round) end_round();
}

// Each is credited with a fraction of a path, so that the shares even out when none finds any.
double YieldShares::efficiency(std::size_t strategy) const {
  constexpr double prior_paths = 0.1;
  double paths = prior_paths;
  double execs = 1;
  for (const std::vector<Tally>& round : rounds_) {
    paths += static_cast<double>(round[strategy].paths);
    execs += static_cast<double>(round[strategy].execs);
  }
  return paths / execs;
}

void YieldShares::end_round() {
  for (std::size_t strategy = 0; strategy < shares_.size(); ++strategy) {
    shares_[strategy] = efficiency(strategy);
  }
  // From the least efficient up, so that what the floor takes comes out of the others' shares.
  std::vector<std::size_t> order(shares_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [this](std::size_t strategy) { return shares_[strategy]; });
  const double floor = std::min(smallest_share, 1 / static_cast<double>(shares_.size()));
  double efficiency_left = std::accumulate(shares_.begin(), shares_.end(), 0.0);
  double share_left = 1;
  for (const std::size_t strategy : order) {
    const double own = shares_[strategy];
    shares_[strategy] = std::max(floor, share_left * own / efficiency_left);
    share_left -= shares_[strategy];
    efficiency_left -= own;
  }

  if (rounds_.size() == rounds_remembered) rounds_.pop_front();
  rounds_.emplace_back(shares_.size());
  execs_in_round_ = 0;
}

}  // namespace braid
