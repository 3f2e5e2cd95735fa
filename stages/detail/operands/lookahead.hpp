// Solves the comparisons on the bytes that follow an input's first difference from its parent. It
// colourises only those bytes, and tries a goal about once, so it takes a few dozen runs. It
// follows the switches of input-to-state. Its stage needs a CmpObserver and the Frontier.
#pragma once

#include <algorithm>

#include <braid/framework/context.hpp>
#include <braid/stages/detail/edge_of.hpp>
#include <braid/stages/detail/operands/coloured_entry.hpp>
#include <braid/stages/detail/operands/colourise.hpp>
#include <braid/stages/detail/switch_of.hpp>

namespace braid::operands {

class Lookahead {
 public:
  void declare(Declarations& declarations) {
    for (detail::SwitchOf* each : {&input_to_state_, &integers_, &calls_})
      each->find_in(declarations);
  }
  [[nodiscard]] bool is_on() const {
    return input_to_state_.is_on() && (integers_.is_on() || calls_.is_on());
  }

  // Colourising keeps `edges`, which the input was the first to take.
  void patch(const Bytes& input, ByteView parent, Coverage edges, auto& context) const {
    const std::size_t most_patches = std::max(context.budget(), fewest_patches);
    const Stretch ahead = detail::stretch_after_change(parent, input);
    const auto plain_run = context.evaluate(input, LogComparisons{});
    const Logged plain(input, log_of(plain_run));
    const Bytes coloured = colourise(
        input, ahead, colouring_runs, context.random(),
        [&, outcome = plain_run.outcome](const Bytes& candidate) {
          const auto run = context.evaluate(candidate);
          return run.outcome == outcome &&
                 std::ranges::includes(run.coverage(), edges, {}, detail::edge_of, detail::edge_of);
        });
    const Log log = calls_.is_on()
                        ? log_of(context.evaluate(coloured, LogComparisons{}, LogCalls{}))
                        : log_of(context.evaluate(coloured, LogComparisons{}));
    context.charge(work_per_comparison * plain.comparisons.size() + work_per_byte * input.size());

    Frontier& frontier = shared<Frontier>(context);
    std::vector<Proposal> integers;
    if (integers_.is_on()) integers = integer_patches(plain, {coloured, log.comparisons});
    std::vector<Proposal> calls = call_patches(coloured, log.calls);
    std::erase_if(integers, [&](const Proposal& each) {
      return each.is_guess || frontier.is_met(each.goal);
    });
    const auto chosen = [&](std::vector<Proposal>& proposals) {
      return choose(std::move(proposals), most_patches, frontier, {backoff}, context.random());
    };
    for (const Patch& each : chosen(integers))
      try_integer_patch(each, each.applied_to(input), context);
    for (const Patch& each : chosen(calls)) try_call_patch(each, each.applied_to(input), context);
  }

 private:
  static constexpr Backoff backoff{"patch-ahead", 1};
  static constexpr std::uint64_t colouring_runs = 12;
  static constexpr std::uint64_t fewest_patches = 12;
  // With so few runs, the search for operands is much of the cost. These are rough rates.
  static constexpr Work work_per_comparison = 20;
  static constexpr Work work_per_byte = 10;

  detail::SwitchOf input_to_state_{"input-to-state"};
  detail::SwitchOf integers_{"patch-integers"};
  detail::SwitchOf calls_{"patch-calls"};
};

}  // namespace braid::operands
