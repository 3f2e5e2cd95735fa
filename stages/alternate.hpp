// The two loops of the Eclipser paper's Algorithm 2:
//
//   Alternate{GreyConcolicStage{}, HavocStage{havoc_mutators()}}
//
// Under AlternatingScheduler, a turn goes either to the first stage, for one byte, or to the
// others. Under any other scheduler this is ByYield.
#pragma once

#include <braid/framework/schedulers/resource_schedule.hpp>
#include <braid/stages/by_yield.hpp>

namespace braid {

template <class... Members>
class Alternate : public ByYield<Members...> {
 public:
  using Shared = Types<ResourceSchedule>;

  explicit Alternate(Members... stages) : ByYield<Members...>(std::move(stages)...) {}

  void run(auto& context) {
    ResourceSchedule& schedule = shared<ResourceSchedule>(context);
    if (!schedule.is_in_use) return ByYield<Members...>::run(context);

    const bool is_concolic = schedule.current() == ResourceSchedule::Strategy::concolic;
    const std::uint64_t budget = is_concolic ? 1 : context.budget();
    const std::uint64_t paths_before = context.progress().paths;
    std::uint64_t execs = 0;
    bool is_first = true;
    this->parts.for_each([&](auto& slot) {
      if (std::exchange(is_first, false) != is_concolic) return;
      const std::uint64_t before = slot.effort.execs;
      context.run_stage(slot, budget);
      execs += slot.effort.execs - before;
    });
    // Random mutation that runs nothing has been switched off.
    if (!is_concolic && execs == 0) return schedule.switch_strategy();
    schedule.record(execs, context.progress().paths - paths_before);
  }
};

}  // namespace braid
