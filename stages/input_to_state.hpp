// Input-to-state correspondence, from the RedQueen paper: most operands are bytes of the input as
// they stand, so a comparison is solved by finding one operand there and writing the other over it.
//
//   InputToState{PatchIntegers{}, PatchCalls{}, HarvestTokens{}}
//
// Once for each entry of `queue/`, it colourises the input (randomises the bytes that do not affect
// the path), logs the comparisons of both versions, and runs the stages inside it on those logs.
// If the target takes messages, it does all that for one message after another.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <braid/framework/context.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/observers/edges.hpp>
#include <braid/stages/detail/operands/coloured_entry.hpp>
#include <braid/stages/detail/operands/colourise.hpp>
#include <braid/stages/detail/operands/search_account.hpp>

namespace braid {

template <class... Members>
class InputToState {
 public:
  static constexpr std::string_view name = "input-to-state";
  using Input = Bytes;
  using Observers = Types<EdgeObserver, CmpObserver>;
  using EntryData = Types<operands::PatchProgress>;
  using Shared = Types<operands::ColouredEntry, Frontier>;

  explicit InputToState(Members... stages) : parts(std::move(stages)...) {}

  void start(const Session& session) { shortest_ = session.settings.target.argument_bytes(); }

  void run(auto& context) {
    operands::PatchProgress& progress = entry_data<operands::PatchProgress>(context);
    if ((progress.done && !progress.under_way) || context.entry().transient()) return;
    if (!context.claim()) return;
    Bytes input = context.input();
    input.resize(std::max(input.size(), shortest_));
    const std::optional<EntryId> parent = context.entry().parent;
    const bool by_message = context.takes_messages();
    const std::vector<std::size_t> indices =
        by_message
            ? messages::worth_a_visit(input, parent ? context.corpus().input(*parent) : ByteView{})
            : std::vector<std::size_t>(1);
    const bool is_second_visit = progress.is_postponed;
    bool is_cut_short = false;
    for (const std::size_t index : indices) {
      messages::Focus focus;
      if (by_message) focus = {input, index, context.max_size()};
      shared<operands::ColouredEntry>(context) = prepare(focus.part_of(input), focus, context);
      // A stage that finds a checksum clears `done`.
      if (index == indices.front()) progress = {.done = true, .under_way = true};
      is_cut_short = run_stages(is_second_visit, context) || is_cut_short;
    }
    const bool postpones = is_cut_short && !is_second_visit;
    progress = {.done = (progress.done || indices.empty()) && !postpones,
                .is_postponed = postpones};
    if (postpones) context.request_another_turn();
  }

  Parts<Role::stage, Members...> parts;

 private:
  // Enough to colour all but some sixteen bytes around each that matters.
  static std::uint64_t colouring_runs(const Bytes& input, auto& context) {
    constexpr std::size_t most = 128;
    const std::size_t fewest = shared<Frontier>(context).is_crowded() ? 16 : 64;
    return operands::scaled_by_cost(std::clamp(input.size() / 8, fewest, most), context.entry());
  }

  // Returns whether one of them has had to leave out a search.
  bool run_stages(bool is_second_visit, auto& context) {
    operands::ColouredEntry& entry = shared<operands::ColouredEntry>(context);
    auto account = accounts_.begin();
    parts.for_each([&](auto& slot) {
      const Progress before = context.progress();
      entry.deadline =
          before.cost + (is_second_visit ? operands::SearchAccount::longest_visit(before)
                                         : account->allowance(before));
      context.run_stage(slot, context.budget());
      (account++)->record(before, context.progress());
    });
    return entry.is_cut_short;
  }

  static operands::ColouredEntry prepare(const Bytes& input, const messages::Focus& focus,
                                         auto& context) {
    const auto path_of = [](const auto& run) {
      return std::pair(run.outcome, path_hash(run.coverage()));
    };
    const auto plain_run = context.evaluate(focus.input_with(input), LogComparisons{});
    const auto path = path_of(plain_run);
    operands::Logged plain(input, operands::log_of(plain_run));
    const Bytes coloured =
        operands::colourise(input, {0, input.size()}, colouring_runs(input, context),
                            context.random(), [&](const Bytes& candidate) {
                              return path_of(context.evaluate(focus.input_with(candidate))) == path;
                            });
    const auto log = operands::log_of(
        context.evaluate(focus.input_with(coloured), LogComparisons{}, LogCalls{}));
    return {std::move(plain), {coloured, log}, {log.calls.begin(), log.calls.end()}, {}, {}, focus};
  }

  std::size_t shortest_ = 0;
  std::array<operands::SearchAccount, sizeof...(Members)> accounts_;
};

// Patches the operands of comparison instructions.
struct PatchIntegers {
  static constexpr std::string_view name = "patch-integers";

  static void run(auto& context) {
    operands::ColouredEntry& entry = shared<operands::ColouredEntry>(context);
    for (operands::Patch& patch : operands::worth_trying(
             operands::integer_patches(entry.plain, entry.coloured), name, context)) {
      operands::try_integer_patch(
          patch, entry.focus.input_with(patch.applied_to(entry.plain.input)), context);
      entry.patches.push_back(std::move(patch));
    }
  }
};

// Patches the operands of memcmp, strcmp and their relatives, which the C library compares in
// vector registers.
class PatchCalls {
 public:
  static constexpr std::string_view name = "patch-calls";
  using Observers = Types<CmpObserver>;

  void start(const Session& session) { slots_ = session.settings.target.fuzzed_arguments; }

  void run(auto& context) {
    operands::ColouredEntry& entry = shared<operands::ColouredEntry>(context);
    // Where calls are given the input for other ends than to compare it, most patches are idle.
    if (shared<Frontier>(context).is_crowded() && entry.postpone_if_late(context.progress()))
      return;
    patch(entry.focus.part_of(context.input()),
          operands::call_patches(entry.coloured.input, entry.calls), context);
    if (context.entry().depth == 0) ask_for_long_options(context);
  }

 private:
  // A program compares an argument with its long options only if it looks like one, and coverage
  // does not lead there: an unknown long option is refused just like an unknown short one.
  void ask_for_long_options(auto& context) {
    constexpr std::string_view unknown_option = "--zq";
    std::size_t offset = 0;
    for (const std::size_t length : slots_) {
      Bytes argument = bytes_of(unknown_option);
      argument.resize(length);
      const Bytes input = operands::Patch{offset, length, argument}.applied_to(context.input());
      const operands::Log log = operands::log_of(context.evaluate(input, LogCalls{}));
      patch(input, operands::call_patches(input, log.calls), context);
      offset += length;
    }
  }

  static void patch(const Bytes& plain, std::vector<operands::Proposal> proposals, auto& context) {
    operands::ColouredEntry& entry = shared<operands::ColouredEntry>(context);
    for (operands::Patch& patch : operands::worth_trying(std::move(proposals), name, context)) {
      operands::try_call_patch(patch, entry.focus.input_with(patch.applied_to(plain)), context);
      entry.patches.push_back(std::move(patch));
    }
  }

  std::vector<std::uint64_t> slots_;
};

// Adds the constants that the stages before it have patched in to the dictionary, so that havoc can
// try them elsewhere. Only a constant that is compared with the input gets there.
struct HarvestTokens {
  static constexpr std::string_view name = "harvest-tokens";
  using Shared = Types<Tokens>;

  static void run(auto& context) {
    for (const operands::Patch& patch : shared<operands::ColouredEntry>(context).patches) {
      if (patch.is_token) shared<Tokens>(context).learn(patch.bytes);
    }
  }
};

}  // namespace braid
