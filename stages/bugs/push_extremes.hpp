// A stage for InputToState that aims at bugs, and not at branches. A field that the target compares
// is often a size, a count or an index. The stage sets it to the values at which arithmetic on it
// wraps, its sign changes, its upper half is lost, or it just meets its bound.
#pragma once

#include <string_view>

#include <braid/stages/bugs/suspects.hpp>
#include <braid/stages/detail/operands/coloured_entry.hpp>

namespace braid {

struct PushExtremes {
  static constexpr std::string_view name = "push-extremes";
  using Shared = Types<Suspects>;

  static void run(auto& context) {
    constexpr std::uint64_t usual_patches = 256;
    constexpr Backoff backoff{name, 4};
    operands::ColouredEntry& entry = shared<operands::ColouredEntry>(context);
    Suspects& suspects = shared<Suspects>(context);
    // Colourisation has changed the fields that no comparison checks.
    suspects.add(entry.focus.input_with(entry.coloured.input), Suspects::Origin::guessed);

    if (entry.postpone_if_late(context.progress())) return;

    // A run that ends early has probably refused the value.
    const Work least_work = context.entry().work * 3 / 4;
    for (const operands::Patch& patch :
         operands::choose(operands::extreme_patches(entry.plain, entry.coloured),
                          operands::scaled_by_cost(usual_patches, context.entry()),
                          shared<Frontier>(context), {backoff}, context.random())) {
      const Bytes input = entry.focus.input_with(patch.applied_to(entry.plain.input));
      context.submit(input, [&suspects, least_work, input](const auto& run) {
        if (run.outcome == Outcome::exit && !run.added && run.work >= least_work)
          suspects.add(input, run, Suspects::Origin::guessed);
      });
    }
  }
};

}  // namespace braid
