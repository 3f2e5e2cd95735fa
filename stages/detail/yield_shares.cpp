#include <braid/stages/detail/yield_shares.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace braid::detail {

void YieldShares::add(bool on_schedule) { strategies_.push_back({on_schedule}); }

void YieldShares::start_turn(Work budget) {
  // One that is idle would only dilute the shares of those that work on the entry.
  const auto is_at_work = [](const Strategy& each) { return each.on_schedule && !each.is_idle; };
  const bool any_at_work = std::ranges::any_of(strategies_, is_at_work);
  const bool any_on_schedule = std::ranges::any_of(strategies_, &Strategy::on_schedule);
  double weights = 0;
  double least_debt = std::numeric_limits<double>::max();
  for (Strategy& strategy : strategies_) {
    strategy.balance = std::min(strategy.balance, 0.0);
    if (any_at_work ? !is_at_work(strategy) : any_on_schedule && !strategy.on_schedule) continue;
    weights += strategy.weight;
    least_debt = std::min(least_debt, -strategy.balance / strategy.weight);
  }
  // If the on-schedule strategies only paid off overdrafts, the entry would lose its turn. So all
  // allowances are raised by what the least overdrawn of them needs.
  const double rate = least_debt + static_cast<double>(budget) / weights;
  for (Strategy& strategy : strategies_) {
    strategy.balance += rate * std::min(strategy.weight, largest_share_on_top * weights);
  }
}

Work YieldShares::allowance(std::size_t strategy) const {
  return static_cast<Work>(std::llround(std::max(strategies_[strategy].balance, 0.0)));
}

void YieldShares::record(std::size_t strategy, Work cost, double yield) {
  Strategy& own = strategies_[strategy];
  own.balance -= static_cast<double>(cost);
  own.rounds.back().cost += static_cast<double>(cost);
  own.rounds.back().yield += yield;
  own.cost_since_find = yield > 0 ? 0 : own.cost_since_find + static_cast<double>(cost);
  own.is_idle = cost == 0;
  cost_ += cost;
  if (cost_ >= end_of_round_) end_round();
}

void YieldShares::end_round() {
  const auto remembered = [](const Strategy& strategy, Tally sum) {
    for (const Tally& round : strategy.rounds)
      sum = {sum.cost + round.cost, sum.yield + round.yield};
    return sum;
  };
  // Each strategy gets a prior of average efficiency, so that the weights even out when nothing is
  // found, and one lucky find does not decide them.
  constexpr double prior_yield = 2;
  Tally all{0, prior_yield};
  for (const Strategy& strategy : strategies_) all = remembered(strategy, all);
  const double average = all.yield / all.cost;

  // On a plateau, even weights would mostly pay for solving the same branches again. So a strategy
  // that chooses its own entries also loses weight for as long as it finds nothing.
  const double patience = 1000 * work_per_millisecond + static_cast<double>(cost_) / 64;

  for (Strategy& strategy : strategies_) {
    const Tally own = remembered(strategy, {prior_yield / average, prior_yield});
    const double penalty =
        strategy.on_schedule ? 1 : std::pow(1 + strategy.cost_since_find / patience, 2);
    strategy.weight =
        std::clamp(own.yield / own.cost / average / penalty, smallest_weight, largest_weight);
    if (strategy.rounds.size() == rounds_remembered) strategy.rounds.pop_front();
    strategy.rounds.emplace_back();
  }
  end_of_round_ =
      cost_ + std::clamp(cost_ / (4 * rounds_remembered), shortest_round, longest_round);
}

}  // namespace braid::detail
