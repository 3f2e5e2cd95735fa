// Shares the work between stages by their yield: what each has lately found for its cost.
//
//   ByYield{GreyConcolicStage{}, HavocStage{havoc_mutators()}}
//
// The stages run in order, so put cheap ones first. Work beyond a stage's share comes out of its
// later turns. A stage with `static constexpr bool chooses_entries = true` ignores the scheduler's
// entry, so its share comes on top of that entry's budget.
#pragma once

#include <cstdint>

#include <braid/framework/context.hpp>
#include <braid/framework/parts.hpp>
#include <braid/framework/session.hpp>
#include <braid/stages/detail/yield_shares.hpp>

namespace braid {

template <class... Members>
class ByYield {
 public:
  explicit ByYield(Members... stages) : parts(std::move(stages)...) {}

  void start(const Session& /*session*/) {
    parts.for_each([this]<class Member>(Slot<Member>& slot) {
      if (slot.enabled) shares_.add(!chooses_entries<Member>);
    });
  }

  void run(auto& context) {
    shares_.start_turn(context.budget() * context.entry().cost());
    std::size_t strategy = 0;
    parts.for_each([&](auto& slot) {
      if (slot.enabled) take_turn(slot, strategy++, context);
    });
  }

  Parts<Role::stage, Members...> parts;

 private:
  template <class Member>
  static constexpr bool chooses_entries = requires { requires Member::chooses_entries; };

  // A new edge or finding is worth 1. Most new entries have only a new hit count, which is worth
  // less.
  static constexpr double worth_of_a_path = 0.25;

  template <class Member>
  void take_turn(Slot<Member>& slot, std::size_t strategy, auto& context) {
    const Work allowance = shares_.allowance(strategy);
    if (allowance == 0) {
      if (!chooses_entries<Member>) context.request_another_turn();  // The stage missed its turn.
      return;
    }
    const Progress before = context.progress();
    context.run_stage(slot, 1 + (allowance - 1) / context.entry().cost());
    const Progress after = context.progress();
    shares_.record(
        strategy, after.cost - before.cost,
        static_cast<double>(after.edges - before.edges + after.findings - before.findings) +
            worth_of_a_path * static_cast<double>(after.paths - before.paths));
  }

  detail::YieldShares shares_;
};

}  // namespace braid
