// Finds two values of the byte under the cursor between which an operand crosses its target.
// Binary search starts from there.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <braid/stages/detail/grey/condition.hpp>

namespace braid::grey {

inline constexpr std::uint64_t byte_values = 256;

// One reading of the operands: signed or not, and rising (`sign` is 1) or falling with the field.
struct Scale {
  const Condition* condition;
  bool is_signed;
  int sign;

  [[nodiscard]] Wide distance(std::uint64_t operand) const {
    return sign * condition->distance(operand, is_signed);
  }
};

struct Point {
  std::uint64_t value;
  Wide distance;
};

// Two values of the field: the operand is short of the target at `low`, and not at `high`.
struct Bracket {
  Scale scale;
  Point low;
  Point high;
};

// Returns up to `count` brackets between neighbouring samples, the most certain first.
[[nodiscard]] std::vector<Bracket> sampled_brackets(const Condition& condition, std::size_t count);

// Finds a bracket that the samples miss, because the operand overflows or the field changes sign
// between two of them. It takes a few probes, and `high` may be an estimate.
[[nodiscard]] std::optional<Bracket> hidden_bracket(const Problem& problem);

}  // namespace braid::grey
