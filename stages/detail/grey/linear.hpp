// Linear conditions (section III-F1). If three samples lie on a line, the equation or inequality is
// solved over the integers, and the solution is tried in each of the seven fields.
#pragma once

#include <optional>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/fields.hpp>

namespace braid::grey {

// Each step from the origin adds `run` to the input and `rise` to the operand. The fraction is in
// its lowest terms, and `run` is positive.
struct Line {
  Sample origin;
  Wide rise = 1;
  Wide run = 1;
};

// A sloping line through any three of the samples.
[[nodiscard]] std::optional<Line> find_line(const Condition& condition, bool is_signed);

// Returns the first field in which a run confirms the solution.
[[nodiscard]] std::optional<Penetration> solve_linear(const Problem& problem);

}  // namespace braid::grey
