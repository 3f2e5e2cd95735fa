// Stages for InputToState that deal with numbers which are not plain integers in the input: text,
// floating point and lengths. A numeral is found among the input's, and rewritten in its own base.
// A function's crossing is found by secants and bisection. Growing and shrinking the input shows
// which operands follow its size.
#pragma once

#include <string_view>

#include <braid/framework/declarations.hpp>
#include <braid/framework/session.hpp>
#include <braid/stages/detail/numbers/functions.hpp>
#include <braid/stages/detail/numbers/lengths.hpp>
#include <braid/stages/detail/numbers/number_patches.hpp>
#include <braid/stages/detail/operands/coloured_entry.hpp>

namespace braid {

// Patches operands that come from digits, and supplies digits where there are none yet.
struct PatchNumerals {
  static constexpr std::string_view name = "patch-numerals";
  using Observers = Types<CmpObserver>;

  static void run(auto& context) {
    operands::ColouredEntry& entry = shared<operands::ColouredEntry>(context);
    const auto patch = [&](const operands::Logged& text, const operands::Logged& other) {
      for (const operands::Patch& each :
           operands::worth_trying(operands::number_patches(text, other), name, context)) {
        context.submit(entry.focus.input_with(each.applied_to(text.input)));
      }
    };
    patch(entry.plain, entry.coloured);
    const operands::Runner runner = operands::runner_for(name, context);
    if (!runner.admit(runner.goal_of_run(entry.plain.comparisons))) return;
    entry.filled = operands::fill_with_digits(entry.plain.input, entry.coloured.input, runner,
                                              context.random());
    for (const operands::Logged& filled : entry.filled) patch(filled, entry.plain);
  }
};

// Searches for the value of a float, or of a numeral, that a comparison needs after arithmetic.
// Put it after PatchNumerals, whose digits it uses.
class SolveFunctions {
 public:
  static constexpr std::string_view name = "solve-functions";
  using Observers = Types<CmpObserver>;

  void declare(Declarations& declarations) { declarations.counter("solved", solved_); }

  void run(auto& context) {
    const operands::ColouredEntry& entry = shared<operands::ColouredEntry>(context);
    const operands::Runner runner = operands::runner_for(name, context);
    std::uint64_t runs_left = operands::scaled_by_cost(usual_runs, context.entry());
    const auto solve = [&](const operands::Logged& base, const operands::Logged& other) {
      solved_ += operands::solve_equations(base, other.input, runner, runs_left, context.random());
    };
    solve(entry.plain, entry.coloured);
    if (!entry.filled.empty()) solve(entry.filled.front(), entry.plain);
  }

 private:
  static constexpr std::uint64_t usual_runs = 1024;

  std::uint64_t solved_ = 0;
};

// Resizes the input to pass size checks. Put it after PatchIntegers, whose patches it reuses.
class FitLengths {
 public:
  static constexpr std::string_view name = "fit-lengths";
  using Observers = Types<CmpObserver>;

  void start(const Session& session) { fixed_ = session.settings.target.argument_bytes(); }

  void run(auto& context) const {
    const operands::ColouredEntry& entry = shared<operands::ColouredEntry>(context);
    operands::fit_lengths(entry.plain.input, entry.coloured, entry.patches,
                          {fixed_, context.max_size()}, operands::runner_for(name, context));
  }

 private:
  std::size_t fixed_ = 0;
};

}  // namespace braid
