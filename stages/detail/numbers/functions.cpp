#include <braid/stages/detail/numbers/functions.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include <braid/stages/detail/numbers/numerals.hpp>
#include <braid/stages/detail/numbers/root_search.hpp>
#include <braid/stages/detail/operands/floats.hpp>
#include <braid/stages/influence.hpp>

namespace braid::operands {
namespace {

constexpr std::size_t max_locating_runs = 48;
constexpr std::uint64_t max_runs_per_search = 448;
constexpr Real progress = 0.98L;  // Progress is shrinking the distance by this factor.

Real gap_of(const Equation& equation, const Comparison& seen) {
  if (seen.of_integers()) return static_cast<Real>(sign_extend(seen.left - seen.right, seen.width));
  const Real left = real_of(seen.left, seen.width);
  if (seen.relation == Relation::floating) return left - real_of(seen.right, seen.width);
  const auto integer = static_cast<Real>(equation.integer);
  return std::trunc(left) == integer ? 0 : left - integer - std::copysign(0.5L, integer);
}

struct Attempt {
  Bytes input;
  Equation equation;

  [[nodiscard]] Real distance() const { return std::abs(gap_of(equation, equation.seen)); }
};

enum class Settle : bool { for_solution, for_progress };

struct Round {
  std::vector<Bytes> solutions;
  std::optional<Field> helped;  // If there are none, the number that reduced the distance.
};

class Solver {
 public:
  Solver(const Runner& runner, std::uint64_t& runs_left, Random& random)
      : runner_(runner), runs_left_(runs_left), random_(random) {}

  // Solves an equation and then its later executions, since most rounds of a loop that checks one
  // number after another add no coverage. Returns how many were solved.
  std::uint64_t solve_rounds(Bytes input, Equation equation) {
    for (std::uint64_t solved = 0;; ++solved) {
      const std::vector<Bytes> solutions = solve(input, equation);
      if (solutions.empty()) return solved;
      for (const Bytes& solution : solutions) runner_.submit(solution);
      ++equation.occurrence;
      if (probe(input, equation)) return solved + 1;
      const auto further = std::ranges::find_if(solutions, [&](const Bytes& solution) {
        const std::optional<Comparison> next = probe(solution, equation);
        equation.seen = next.value_or(equation.seen);
        return next.has_value();
      });
      if (further == solutions.end()) return solved + 1;
      input = *further;
    }
  }

 private:
  std::optional<Comparison> probe(const Bytes& input, const Equation& equation) {
    if (runs_left_ <= reserved_) return std::nullopt;
    --runs_left_;
    return runner_.probe(input, {equation.seen.site, equation.occurrence});
  }

  [[nodiscard]] bool is_closer_than(const Attempt& earlier) const {
    return closest_.distance() < earlier.distance() * progress;
  }

  void allow_one_search() { reserved_ = runs_left_ - std::min(runs_left_, max_runs_per_search); }

  // Varying one number may not solve a function of several, such as a distance. The search then
  // goes on from the closest point with another number, for as long as that helps.
  std::vector<Bytes> solve(const Bytes& input, const Equation& equation) {
    allow_one_search();
    closest_ = {input, equation};
    const Attempt start = closest_;
    // First try every reading of the bytes for a solution, since a wrong reading can make progress.
    Round round = vary_one_number(start, std::nullopt, Settle::for_solution);
    if (round.solutions.empty() && !equation.seen.of_integers() && is_closer_than(start)) {
      allow_one_search();
      closest_ = start;
      do {
        round = vary_one_number(Attempt(closest_), round.helped, Settle::for_progress);
      } while (round.helped);
    }
    reserved_ = 0;
    return std::move(round.solutions);
  }

  Round vary_one_number(const Attempt& from, std::optional<Field> spared, Settle settle) {
    const auto& [input, equation] = from;
    std::optional<std::size_t> offset = locate(input, equation, spared);
    if (!offset && spared) offset = locate(input, equation, std::nullopt);
    if (!offset) return {};
    const bool floating = !equation.seen.of_integers();
    std::vector<Variable> variables = numerals_at(input, *offset, floating);
    if (floating) std::ranges::copy(fields_at(input, *offset), std::back_inserter(variables));

    // A wrong reading, such as half of a double, can get close too. Only a root ends the loop.
    std::vector<Bytes> solutions;
    for (const Variable& variable : variables) {
      const std::optional<Crossing> crossing = cross(input, equation, variable);
      if (!crossing) {
        if (settle == Settle::for_progress && solutions.empty() && is_closer_than(from)) {
          return {{}, variable.field};
        }
        continue;
      }
      if (crossing->root) solutions.push_back(variable.written(input, *crossing->root));
      for (const std::int64_t rank : crossing->neighbours) {
        solutions.push_back(variable.written(input, rank));
      }
      if (crossing->root) break;
    }
    return {std::move(solutions), std::nullopt};
  }

  std::optional<std::size_t> locate(const Bytes& input, const Equation& equation,
                                    std::optional<Field> spared) {
    const auto effect = [&](const Bytes& changed) {
      const std::optional<Comparison> now = probe(changed, equation);
      if (!now) return Effect::not_reached;
      const bool same = now->left == equation.seen.left && now->right == equation.seen.right;
      return same ? Effect::none : Effect::changed;
    };
    // A float made of 0x40 bytes is a little above 1, and one of 0x3e bytes a little below.
    for (const std::uint8_t moderate : {std::uint8_t{0x40}, std::uint8_t{0x3e}}) {
      const auto change = [&](std::size_t offset) -> std::uint8_t {
        const std::uint8_t byte = input[offset];
        if (spared && offset - spared->offset < spared->size) return byte;
        if (is_digit(byte) || byte == moderate) return byte ^ 1U;
        return equation.seen.of_integers() ? byte : moderate;
      };
      const auto found = influences(input, {1, max_locating_runs, change, effect}, random_);
      if (!found.empty()) return found.front();
      if (equation.seen.of_integers()) break;
    }
    return std::nullopt;
  }

  std::optional<Crossing> cross(const Bytes& input, const Equation& equation,
                                const Variable& variable) {
    std::size_t reached = 0;
    const Gap gap = [&](std::int64_t rank) -> std::optional<Real> {
      Attempt attempt{variable.written(input, rank), equation};
      const std::optional<Comparison> seen = probe(attempt.input, equation);
      if (!seen) return std::nullopt;
      ++reached;
      attempt.equation.seen = *seen;
      if (attempt.distance() < closest_.distance()) closest_ = std::move(attempt);
      return gap_of(equation, *seen);
    };
    const Real own = variable.read(input);
    if (!variable.floating) return find_crossing(variable, own, gap);
    // A step from a tiny or huge value is lost in rounding, so start from a moderate one.
    for (const Real start : {own, 1.37L, 0.137L, -0.137L}) {
      const bool moderate = std::abs(start) > 1e-6L && std::abs(start) < 1e12L;  // False for NaN.
      if (!moderate) continue;
      if (auto crossing = find_crossing(variable, start, gap); reached > 0) return crossing;
    }
    return find_crossing(variable, std::isfinite(own) ? own : 0, gap);
  }

  const Runner& runner_;
  std::uint64_t& runs_left_;
  std::uint64_t reserved_ = 0;  // Runs kept back for later equations.
  Random& random_;
  Attempt closest_{};
};

}  // namespace

std::uint64_t solve_equations(const Logged& base, ByteView other, const Runner& runner,
                              std::uint64_t& runs_left, Random& random) {
  std::vector<Equation> equations = numeral_equations(base, other, runner);
  std::ranges::copy(float_equations(base.comparisons), std::back_inserter(equations));
  std::uint64_t solved = 0;
  // Start from the last equation, which is the likeliest to have ended the run.
  for (; !equations.empty() && runs_left > 0; equations.pop_back()) {
    const Equation& equation = equations.back();
    const auto integer = static_cast<std::uint64_t>(equation.integer);
    if (!runner.admit({equation.seen.site, mix(std::bit_width(equation.occurrence), integer)}))
      continue;
    solved += Solver(runner, runs_left, random).solve_rounds(base.input, equation);
  }
  return solved;
}

}  // namespace braid::operands
