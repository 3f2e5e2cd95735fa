// Splits each turn's budget between stages by what they have lately found:
//
//   ByYield{GreyConcolicStage{}, HavocStage{havoc_mutators()}}
//
// What a stage leaves goes to those after it, so put last one that can use any amount. What it
// overdraws comes out of its later turns.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <braid/framework/parts.hpp>
#include <braid/framework/session.hpp>
#include <braid/stages/yield_shares.hpp>

namespace braid {

template <class... Members>
class ByYield {
 public:
  explicit ByYield(Members... stages) : parts(std::move(stages)...) {}

  void start(const Session& /*session*/) {
    parts.for_each([this](auto& slot) {
      if (slot.enabled) debts_.push_back(0);
    });
    yields_ = YieldShares(debts_.size());
  }

  void run(auto& context) {
    std::uint64_t budget = context.budget();
    std::size_t strategy = 0;
    parts.for_each([&](auto& slot) {
      if (slot.enabled) budget -= take_turn(slot, strategy++, budget, context);
    });
  }

  Parts<Role::stage, Members...> parts;

 private:
  // Of a stage and the stages inside it.
  template <class Part>
  static Effort effort_within(Slot<Part>& slot) {
    Effort sum = slot.effort;
    if constexpr (Composite<Part>) {
      if constexpr (decltype(Part::parts)::role == Role::stage) {
        slot.part.parts.for_each([&](auto& inner) {
          const Effort effort = effort_within(inner);
          sum.execs += effort.execs;
          sum.paths += effort.paths;
        });
      }
    }
    return sum;
  }

  // Returns how much of the budget the stage has used, on runs or on its debt.
  std::uint64_t take_turn(auto& slot, std::size_t strategy, std::uint64_t budget, auto& context) {
    const auto shares = std::span(yields_.shares()).subspan(strategy);
    const double share = shares.front() / std::accumulate(shares.begin(), shares.end(), 0.0);
    const auto allowance =
        static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(budget)));

    std::uint64_t& debt = debts_[strategy];
    if (debt < allowance) {
      const Effort before = effort_within(slot);
      context.run_stage(slot, allowance - debt);
      const Effort after = effort_within(slot);
      yields_.record(strategy, after.execs - before.execs, after.paths - before.paths);
      debt += after.execs - before.execs;
    } else {
      context.request_another_turn();  // It has not seen this entry.
    }
    const std::uint64_t paid = std::min(debt, allowance);
    debt -= paid;
    return paid;
  }

  YieldShares yields_;
  std::vector<std::uint64_t> debts_;  // In executions, for each enabled stage.
};

}  // namespace braid
