// A quick form of input-to-state. An entry that has passed one check usually stops at another, on
// the bytes that follow. A visit of InputToState costs hundreds of runs, so most entries wait long
// for one, and a chain of such checks waits at every link. This stage colourises only the bytes
// after the entry's first difference from its parent, and tries a goal about once. Seeds, imports
// and resumed entries have no parent, and are left to InputToState.
//
//   AtFrontier{PatchAhead{}}
#pragma once

#include <algorithm>
#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/framework/settings.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/observers/edges.hpp>
#include <braid/stages/detail/edge_of.hpp>
#include <braid/stages/detail/operands/coloured_entry.hpp>
#include <braid/stages/detail/operands/colourise.hpp>
#include <braid/stages/detail/switch_of.hpp>

namespace braid {

class PatchAhead {
 public:
  static constexpr std::string_view name = "patch-ahead";
  using Input = Bytes;
  using Observers = Types<EdgeObserver, CmpObserver>;
  using Shared = Types<Frontier>;

  void declare(Declarations& declarations) {
    for (detail::SwitchOf* each : {&input_to_state_, &integers_, &calls_})
      each->find_in(declarations);
  }
  [[nodiscard]] bool applies(const Settings& /*settings*/) const {
    return input_to_state_.is_on() && (integers_.is_on() || calls_.is_on());
  }

  void run(auto& context) {
    const EntryInfo entry = context.entry();
    if (entry.new_edges == 0 || !entry.parent || context.takes_messages() || !context.claim())
      return;
    const std::size_t most_patches = std::max(context.budget(), fewest_patches);
    const Bytes input = context.input();
    const auto plain_run = context.evaluate(input, LogComparisons{});
    const operands::Logged plain(input, operands::log_of(plain_run));
    const Bytes coloured = colour_ahead(input, entry, plain_run.outcome, context);
    const operands::Log log =
        operands::log_of(context.evaluate(coloured, LogComparisons{}, LogCalls{}));
    context.charge(work_per_comparison * plain.comparisons.size() + work_per_byte * input.size());

    Frontier& frontier = shared<Frontier>(context);
    std::vector<operands::Proposal> integers;
    std::vector<operands::Proposal> calls;
    if (integers_.is_on()) integers = operands::integer_patches(plain, {coloured, log.comparisons});
    if (calls_.is_on()) calls = operands::call_patches(coloured, log.calls);
    std::erase_if(integers, [&](const operands::Proposal& each) {
      return each.is_guess || frontier.is_met(each.goal);
    });
    const auto choose = [&](std::vector<operands::Proposal>& proposals) {
      return operands::choose(std::move(proposals), most_patches, frontier, {backoff},
                              context.random());
    };
    for (const operands::Patch& patch : choose(integers))
      operands::try_integer_patch(patch, patch.applied_to(input), context);
    for (const operands::Patch& patch : choose(calls))
      operands::try_call_patch(patch, patch.applied_to(input), context);
  }

 private:
  static constexpr Backoff backoff{name, 1};
  static constexpr std::uint64_t colouring_runs = 12;
  static constexpr std::uint64_t fewest_patches = 12;
  // With so few runs, the search for operands is much of the cost. These are rough rates.
  static constexpr Work work_per_comparison = 20;
  static constexpr Work work_per_byte = 10;

  // Randomises what follows the entry's change, as far as its new edges allow.
  static Bytes colour_ahead(const Bytes& input, const EntryInfo& entry, Outcome outcome,
                            auto& context) {
    const std::vector<EdgeHit> edges = context.new_edges_of(entry);
    return operands::colourise(
        input, operands::stretch_after_change(input, context.corpus().input(*entry.parent)),
        colouring_runs, context.random(), [&](const Bytes& candidate) {
          const auto run = context.evaluate(candidate);
          return run.outcome == outcome &&
                 std::ranges::includes(run.coverage(), edges, {}, detail::edge_of, detail::edge_of);
        });
  }

  detail::SwitchOf input_to_state_{"input-to-state"};
  detail::SwitchOf integers_{"patch-integers"};
  detail::SwitchOf calls_{"patch-calls"};
};

}  // namespace braid
