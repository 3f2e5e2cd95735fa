// Input-to-state correspondence, from the RedQueen paper: most operands are bytes of the input as
// they stand, so a comparison is solved by finding one operand there and writing the other over it.
//
//   InputToState{PatchIntegers{}, PatchCalls{}, HarvestTokens{}}
//
// It colourises each entry of `queue/` once, and then runs the stages inside it on the result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <braid/framework/archive.hpp>
#include <braid/framework/context.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/observers/edges.hpp>
#include <braid/stages/operands/colourise.hpp>
#include <braid/stages/operands/patch.hpp>

namespace braid {
namespace operands {

// What the stages inside InputToState know of the current entry.
struct Workbench {
  Bytes coloured;
  std::vector<Patch> patches;  // That have been tried.
};

struct Patched {
  static constexpr std::string_view name = "patched";
  bool done = false;

  void persist(Archive& archive) { archive(done); }
};

// `usual` runs, or fewer of an entry that takes more than half a millisecond.
[[nodiscard]] inline std::uint64_t affordable(std::uint64_t usual, const EntryInfo& entry) {
  constexpr Work usual_cost = work_per_millisecond / 2;
  constexpr std::uint64_t fewest = 8;
  return std::clamp(usual * usual_cost / entry.cost(), fewest, usual);
}

inline constexpr std::uint64_t usual_colouring_runs = 64;
inline constexpr std::uint64_t usual_patches = 1024;
// A patch can fail for its context alone, so a goal gets several tries before the back-off starts.
inline constexpr std::uint32_t free_sightings = 8;

// The patches that the stage of this name should try on the current entry.
[[nodiscard]] std::vector<Patch> worth_trying(std::vector<Proposal> proposals,
                                              std::string_view stage, auto& context) {
  return choose(std::move(proposals), affordable(usual_patches, context.entry()),
                shared<Frontier>(context), {stage, free_sightings}, context.random());
}

}  // namespace operands

template <class... Members>
class InputToState {
 public:
  static constexpr std::string_view name = "input-to-state";
  using Input = Bytes;
  using Observers = Types<EdgeObserver>;
  using EntryData = Types<operands::Patched>;
  using Shared = Types<operands::Workbench, Frontier>;

  explicit InputToState(Members... stages) : parts(std::move(stages)...) {}

  void start(const Session& session) { shortest_ = session.settings.target.argument_bytes(); }

  void run(auto& context) {
    bool& done = entry_data<operands::Patched>(context).done;
    if (done || context.entry().transient()) return;
    Bytes input = context.input();
    input.resize(std::max(input.size(), shortest_));
    const auto path_of = [&](const Bytes& bytes) {
      const auto run = context.evaluate(bytes);
      return std::pair(run.outcome, path_hash(run.coverage()));
    };
    const auto path = path_of(input);
    const std::uint64_t runs =
        operands::affordable(operands::usual_colouring_runs, context.entry());
    shared<operands::Workbench>(context) = {
        operands::colourise(std::move(input), runs, context.random(),
                            [&](const Bytes& candidate) { return path_of(candidate) == path; }),
        {}};
    parts.for_each([&](auto& slot) { context.run_stage(slot, context.budget()); });
    done = true;
  }

  Parts<Role::stage, Members...> parts;

 private:
  std::size_t shortest_ = 0;
};

// Patches the operands of comparison instructions.
class PatchIntegers {
 public:
  static constexpr std::string_view name = "patch-integers";
  using Observers = Types<CmpObserver>;

  static void run(auto& context) {
    auto& [coloured, tried] = shared<operands::Workbench>(context);
    const auto trace = [&](const Bytes& input) {
      return observer<CmpObserver>(context.evaluate(input, LogComparisons{})).comparisons();
    };
    Bytes plain = context.input();
    plain.resize(coloured.size());
    const std::span logged = trace(plain);
    const std::vector plain_trace(logged.begin(), logged.end());
    for (operands::Patch& patch : operands::worth_trying(
             operands::integer_patches({plain, plain_trace}, {coloured, trace(coloured)}), name,
             context)) {
      context.submit(patch.applied_to(plain));
      tried.push_back(std::move(patch));
    }
  }
};

// Patches the operands of memcmp, strcmp and their relatives, which the C library compares in
// vector registers. A run that tries a constant logs its calls too, for NewKeyword.
class PatchCalls {
 public:
  static constexpr std::string_view name = "patch-calls";
  using Observers = Types<CmpObserver>;

  void start(const Session& session) { slots_ = session.settings.target.fuzzed_arguments; }

  void run(auto& context) {
    patch(context.input(), shared<operands::Workbench>(context).coloured, context);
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
      patch(input, input, context);
      offset += length;
    }
  }

  static void patch(const Bytes& plain, const Bytes& coloured, auto& context) {
    const auto calls = observer<CmpObserver>(context.evaluate(coloured, LogCalls{})).calls();
    for (operands::Patch& patch :
         operands::worth_trying(operands::call_patches(coloured, calls), name, context)) {
      if (patch.is_token) {
        context.evaluate(patch.applied_to(plain), LogCalls{});
      } else {
        context.submit(patch.applied_to(plain));
      }
      shared<operands::Workbench>(context).patches.push_back(std::move(patch));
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
    for (const operands::Patch& patch : shared<operands::Workbench>(context).patches) {
      if (patch.is_token) shared<Tokens>(context).learn(patch.bytes);
    }
  }
};

}  // namespace braid
