// Finds comparisons that depend on the size of an input, and fields that state that size.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/stages/detail/field.hpp>
#include <braid/stages/detail/operands/alignment.hpp>
#include <braid/stages/detail/operands/patch.hpp>

namespace braid::operands {

// A comparison of something that grows with the input against a bound that does not.
struct SizeCheck {
  Comparison seen;
  std::uint64_t bound = 0;
  std::int64_t shortfall = 0;  // The bytes to add for the two to be equal.
  std::int64_t unit = 1;       // The bytes to add for the operand to change by one.

  [[nodiscard]] bool is_met() const {
    return shortfall == 0 && seen.relation == Relation::equality;
  }
};

// Finds the size checks by comparing the runs before and after `step` bytes were added.
[[nodiscard]] std::vector<SizeCheck> size_checks(Trace before, Trace after, std::int64_t step);

// The few fields that may state this length, give or take a header, the likeliest first.
[[nodiscard]] std::vector<Field> length_fields(ByteView plain, ByteView coloured,
                                               std::uint64_t length);

// The ends of the longest ranges that colourisation changed, which do not affect the path.
[[nodiscard]] std::vector<std::size_t> ends_of_free_stretches(ByteView plain, ByteView coloured);

}  // namespace braid::operands
