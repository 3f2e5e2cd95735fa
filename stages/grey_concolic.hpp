// Grey-box concolic testing, from the Eclipser paper: varies one byte at a time, watches how the
// operands of comparisons respond, and solves those that are linear or monotonic in it. It needs no
// solver and no taint. The paper's algorithm is in detail/grey/, and Braid's additions are in
// detail/grey/improved/; docs/internals/eclipser.md is their map.
#pragma once

#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/framework/session.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/stages/detail/grey/message_walk.hpp>
#include <braid/stages/detail/grey/seed_walk.hpp>

namespace braid {

class GreyConcolicStage {
 public:
  static constexpr std::string_view name = "grey-concolic";
  using Input = Bytes;
  using Observers = Types<CmpObserver>;
  using EntryData = Types<grey::Seed, grey::MessageCursor>;
  using Shared = Types<Frontier>;

  void declare(Declarations& declarations) { algorithm_.declare(declarations); }
  void start(const Session& session) { algorithm_.start(session.settings.target); }

  void run(auto& context) {
    if (!context.claim()) return;
    grey::MessageCursor& cursor = entry_data<grey::MessageCursor>(context);
    grey::MessageWalk walk{cursor, context.max_size()};
    const auto evaluate = [&](const Bytes& input, const auto&... requests) {
      const auto run = context.evaluate(walk.focus.input_with(input), requests...);
      const CmpObserver& log = observer<CmpObserver>(run);
      // A watched comparison is slow even if it is not logged, as in a probe or after an overflow.
      if (run.outcome == Outcome::stopped || log.overflowed()) context.charge(2 * run.work);
      grey::Seed* child = run.added ? &entry_data<grey::Seed>(context, *run.added) : nullptr;
      if (run.added) entry_data<grey::MessageCursor>(context, *run.added).index = cursor.index;
      const bool cut_short = log.overflowed() || run.outcome == Outcome::timeout;
      return grey::Runner::Result{log.comparisons(), cut_short, child};
    };
    const grey::Runner runner{
        .run = evaluate,
        .trace = [&](const Bytes& input) { return evaluate(input, LogComparisons{}); },
        .probe = evaluate,
        .has_budget = [&] { return context.budget() > 0; },
        .cost = [&] { return context.progress().cost; },
        .admit =
            [&](Goal goal) {
              return shared<Frontier>(context).admit(goal, backoff, context.random());
            }};
    const std::optional<EntryId> parent = context.entry().parent;
    grey::Seed& seed = entry_data<grey::Seed>(context);
    const ByteView inherited = parent ? context.corpus().input(*parent) : ByteView{};
    const bool has_more =
        context.takes_messages()
            ? walk.advance(algorithm_, context.input(), inherited, seed, runner, context.random())
            : algorithm_.advance(context.input(), inherited, seed, runner, context.random());
    if (has_more) context.request_another_turn();
  }

 private:
  // The limit is high because each byte of a field meets one goal, and often only one can solve it.
  static constexpr Backoff backoff{name, 16};

  grey::SeedWalk algorithm_;
};

}  // namespace braid
