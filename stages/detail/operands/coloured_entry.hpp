// What the stages inside InputToState share. The plain input is the entry as it is, and the
// coloured input is a copy with as many bytes randomised as possible without a change of path.
// If the target takes messages, both are one message of the entry, as is all that is made of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/framework/context.hpp>
#include <braid/stages/detail/messages/focus.hpp>
#include <braid/stages/detail/operands/patch.hpp>
#include <braid/stages/detail/operands/runner.hpp>

namespace braid::operands {

// The logged runs of the current entry, and what earlier stages have tried on it.
struct ColouredEntry {
  Logged plain;
  Logged coloured;
  std::vector<CallOperands> calls;  // The coloured run's calls.
  std::vector<Patch> patches{};     // Those tried on the plain input so far.
  std::vector<Logged> filled{};     // The runs that PatchNumerals filled with digits.
  messages::Focus focus{};          // Turns any of these into an input that can be run.
  // The campaign's cost at which the running stage starts no further search, and whether it would
  // have liked to.
  Work deadline = unlimited_work;
  bool is_cut_short = false;

  // For a stage that is about to start a search. Returns whether it must leave that for later.
  [[nodiscard]] bool postpone_if_late(const Progress& now) {
    is_cut_short = is_cut_short || now.cost >= deadline;
    return now.cost >= deadline;
  }
};

struct PatchProgress {
  static constexpr std::string_view name = "patched";
  bool done = false;
  bool under_way = false;     // Still set after a resume if the work was interrupted.
  bool is_postponed = false;  // A search was left for a second visit.

  void persist(Archive& archive) { archive(done, under_way); }
};

// Returns `usual`, scaled down for an entry that takes more than half a millisecond to run.
[[nodiscard]] inline std::uint64_t scaled_by_cost(std::uint64_t usual, const EntryInfo& entry) {
  constexpr Work usual_cost = work_per_millisecond / 2;
  constexpr std::uint64_t fewest = 8;
  return std::clamp(usual * usual_cost / entry.cost(), fewest, usual);
}

// The patches that the stage of this name should try on the current entry.
[[nodiscard]] std::vector<Patch> worth_trying(std::vector<Proposal> proposals,
                                              std::string_view stage, auto& context) {
  constexpr std::uint64_t usual_patches = 1024;
  const ColouredEntry& entry = shared<ColouredEntry>(context);
  if (entry.focus.is_on_message()) keep_line_ending(proposals, entry.plain.input);
  // A right patch can fail in one entry and work in another, so a goal gets several free tries.
  // But the first finds several times as much as a later one, above all if it is a guess.
  Frontier& frontier = shared<Frontier>(context);
  const Backoffs backoffs =
      frontier.is_crowded() ? Backoffs{{stage, 3}, {stage, 1}} : Backoffs{{stage, 8}, {stage, 8}};
  return choose(std::move(proposals), scaled_by_cost(usual_patches, context.entry()), frontier,
                backoffs, context.random());
}

// Runs the patched input, and tells the frontier if meeting the goal crashes the target.
void try_integer_patch(const Patch& patch, const Bytes& patched, auto& context) {
  context.submit(patched,
                 [&frontier = shared<Frontier>(context), goal = patch.goal](const auto& run) {
                   if (run.outcome == Outcome::crash) frontier.note_crash(goal);
                 });
}

// A run that tries a constant logs its calls too, for NewKeyword.
void try_call_patch(const Patch& patch, const Bytes& patched, auto& context) {
  if (patch.is_token) {
    context.evaluate(patched, LogCalls{});
  } else {
    context.submit(patched);
  }
}

[[nodiscard]] Log log_of(const auto& run) {
  return {observer<CmpObserver>(run).comparisons(), observer<CmpObserver>(run).calls()};
}

// Returns a Runner that evaluates through `context`, and backs off under the name `stage`.
[[nodiscard]] Runner runner_for(std::string_view stage, auto& context) {
  constexpr std::uint32_t free_sightings = 4;  // Fewer than for patches: an attempt is costly.
  const messages::Focus& focus = shared<ColouredEntry>(context).focus;
  const auto evaluate = [&](const Bytes& input, const auto&... requests) {
    return log_of(context.evaluate(focus.input_with(input), requests...));
  };
  return {.log = [=](const Bytes& input) { return evaluate(input, LogComparisons{}); },
          .log_with_calls =
              [=](const Bytes& input) { return evaluate(input, LogComparisons{}, LogCalls{}); },
          .probe = [=](const Bytes& input, ProbeComparison probe) -> std::optional<Comparison> {
            const auto seen = evaluate(input, probe).comparisons;
            if (seen.empty()) return std::nullopt;
            return seen.back();
          },
          .submit = [&](const Bytes& input) { context.submit(focus.input_with(input)); },
          .admit =
              [&context, backoff = Backoff(stage, free_sightings)](Goal goal) {
                return !shared<ColouredEntry>(context).postpone_if_late(context.progress()) &&
                       shared<Frontier>(context).admit(goal, backoff, context.random());
              },
          .goal_of_run = focus.is_on_message() ? reach_of : ending_of};
}

}  // namespace braid::operands
