// A number in an input, in any of the forms that a search can vary.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/stages/detail/field.hpp>

namespace braid::operands {

// Holds every 64-bit integer exactly.
using Real = long double;

// A variable's values are numbered in ascending order by their *rank*.
struct Variable {
  Field field;
  bool floating = false;
  unsigned base = 0;  // A numeral's base, or 0 for a binary field.

  [[nodiscard]] Real read(ByteView input) const;
  [[nodiscard]] Bytes written(ByteView input, std::int64_t rank) const;

  // Returns the rank of the nearest value that the variable can hold.
  [[nodiscard]] std::int64_t rank(Real value) const;
  [[nodiscard]] Real value(std::int64_t rank) const;
};

// The variables that this byte may be part of, the likeliest first.
[[nodiscard]] std::vector<Variable> numerals_at(ByteView input, std::size_t offset, bool floating);
[[nodiscard]] std::vector<Variable> fields_at(ByteView input, std::size_t offset);

}  // namespace braid::operands
