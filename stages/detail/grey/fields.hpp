// Input field recognition (section III-F2). Spawn shows how one byte moves the operand, but the
// solution may need more bytes than one. So each field that could contain the byte is tried.
#pragma once

#include <optional>
#include <vector>

#include <braid/stages/detail/field.hpp>
#include <braid/stages/detail/grey/condition.hpp>

namespace braid::grey {

// An input in which one field brings the operand to the target, or next to it.
struct Assignment {
  Bytes input;
  Field field;
  bool is_signed = false;
};

// An assignment that takes a condition the other way. For an inequality, `onwards` is 1 if greater
// values of the field do so too, and -1 if smaller ones do. For an equality it is 0.
struct Penetration {
  Assignment assignment;
  int onwards = 0;
};

// The field of `size` bytes that starts at the cursor's byte and extends in `direction`, with that
// byte as its most or its least significant. Nothing if it would start before the input.
[[nodiscard]] std::optional<Field> field_from(std::size_t offset, Direction direction,
                                              std::size_t size, bool most_significant);

// The paper's seven cases: the byte alone, and as the least significant of 2, 4 or 8 bytes in
// either order. The smallest come first.
[[nodiscard]] std::vector<Field> seven_fields(std::size_t offset);

// Adds to a field, which must lie in the input. Returns false, and changes nothing, if the sum does
// not fit.
[[nodiscard]] bool add_to_field(Bytes& input, Field field, Wide change, bool is_signed);

}  // namespace braid::grey
