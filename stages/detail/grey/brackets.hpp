// Finds two values of the byte under the cursor between which an operand crosses its target.
// Binary search starts from there.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <braid/stages/detail/grey/condition.hpp>

namespace braid::grey {

inline constexpr std::uint64_t byte_values = 256;

// How far an operand is past the target, in the order in which it grows with the field.
struct Scale {
  const Condition* condition;
  bool is_signed;
  int sign;

  [[nodiscard]] Wide distance(std::uint64_t operand) const {
    return sign * (number_of(operand, condition->width, is_signed) -
                   number_of(condition->target, condition->width, is_signed));
  }
};

struct Point {
  std::uint64_t value;
  Wide distance;
};

// The target lies between two values of the field: `low` falls short, and `high` does not.
struct Bracket {
  Scale scale;
  Point low;
  Point high;
};

// Up to `count` crossings that the samples show, the surest first.
[[nodiscard]] std::vector<Bracket> sampled_brackets(const Condition& condition, std::size_t count);

// A crossing that the samples miss, because the curve overflows or the field changes its sign
// before the next one. It takes a few probes, and `high` may be an estimate.
[[nodiscard]] std::optional<Bracket> hidden_bracket(const Problem& problem);

}  // namespace braid::grey
