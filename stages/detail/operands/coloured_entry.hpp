// What the stages inside InputToState share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/framework/context.hpp>
#include <braid/stages/detail/operands/patch.hpp>
#include <braid/stages/detail/operands/runner.hpp>

namespace braid::operands {

// What they know of the current entry.
struct ColouredEntry {
  Logged plain;
  Logged coloured;
  std::vector<CallOperands> calls;  // Of the coloured input.
  std::vector<Patch> patches{};     // That have been tried on the plain one.
  std::vector<Logged> filled{};     // With digits.
};

struct PatchProgress {
  static constexpr std::string_view name = "patched";
  bool done = false;
  bool under_way = false;  // If it is so at a start, the campaign was stopped in the midst of it.

  void persist(Archive& archive) { archive(done, under_way); }
};

// `usual` runs, or fewer of an entry that takes more than half a millisecond.
[[nodiscard]] inline std::uint64_t scaled_by_cost(std::uint64_t usual, const EntryInfo& entry) {
  constexpr Work usual_cost = work_per_millisecond / 2;
  constexpr std::uint64_t fewest = 8;
  return std::clamp(usual * usual_cost / entry.cost(), fewest, usual);
}

// The patches that the stage of this name should try on the current entry.
[[nodiscard]] std::vector<Patch> worth_trying(std::vector<Proposal> proposals,
                                              std::string_view stage, auto& context) {
  constexpr std::uint64_t usual_patches = 1024;
  // A patch can fail for its context alone, so a goal gets several tries before the back-off
  // starts.
  constexpr std::uint32_t free_sightings = 8;
  return choose(std::move(proposals), scaled_by_cost(usual_patches, context.entry()),
                shared<Frontier>(context), {stage, free_sightings}, context.random());
}

[[nodiscard]] Log log_of(const auto& run) {
  return {observer<CmpObserver>(run).comparisons(), observer<CmpObserver>(run).calls()};
}

// For the stage of this name.
[[nodiscard]] Runner runner_for(std::string_view stage, auto& context) {
  constexpr std::uint32_t free_sightings = 4;  // Fewer, since an attempt takes many runs.
  return {
      .log = [&](const Bytes& input) { return log_of(context.evaluate(input, LogComparisons{})); },
      .log_with_calls =
          [&](const Bytes& input) {
            return log_of(context.evaluate(input, LogComparisons{}, LogCalls{}));
          },
      .probe = [&](const Bytes& input, ProbeComparison probe) -> std::optional<Comparison> {
        const auto seen = log_of(context.evaluate(input, probe)).comparisons;
        if (seen.empty()) return std::nullopt;
        return seen.back();
      },
      .submit = [&](const Bytes& input) { context.submit(input); },
      .admit =
          [&context, backoff = Backoff(stage, free_sightings)](Goal goal) {
            return shared<Frontier>(context).admit(goal, backoff, context.random());
          }};
}

}  // namespace braid::operands
