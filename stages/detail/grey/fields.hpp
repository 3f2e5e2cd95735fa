// Input field recognition (section III-F2). A line tells how one byte moves the operand, but the
// solution may need more bytes than one. So each field that could contain the byte is tried.
#pragma once

#include <optional>

#include <braid/stages/detail/field.hpp>
#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/linear.hpp>

namespace braid::grey {

// An input in which one field brings the operand to the target, or as close as it can.
struct Assignment {
  Bytes input;
  Field field;
  bool is_signed = false;
};

// The field of `size` bytes that starts at the cursor's byte and extends in `direction`, with that
// byte as its most or its least significant. Nothing if it would start before the input.
[[nodiscard]] std::optional<Field> field_from(std::size_t offset, Direction direction,
                                              std::size_t size, bool most_significant);

// Adds to a field, which must lie in the input. Returns false, and changes nothing, if the sum does
// not fit.
[[nodiscard]] bool add_to_field(Bytes& input, Field field, Wide change, bool is_signed);

// Tries fields of 1 to 8 bytes in both orders, the smallest first, and the cursor's direction
// before the other. Returns the first for which a probe finds the operand that the line predicts.
[[nodiscard]] std::optional<Assignment> solve_on_line(const Problem& problem, const Line& line);

}  // namespace braid::grey
