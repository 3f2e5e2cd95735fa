// Binary search, for an operand that only rises or only falls with a field (section III-F).
//
// Two samples must bracket the target. When the gap between them has closed, the field grows by a
// less significant byte and the search goes on: first big-endian to the right, then little-endian
// to the left. Only the operand's order matters, so it also solves a string comparison that returns
// -1, 0 or 1.
#pragma once

#include <optional>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/fields.hpp>

namespace braid::grey {

// Returns an exact solution for an equality, and the closest approach for an inequality.
[[nodiscard]] std::optional<Assignment> solve_monotonic(const Problem& problem);

}  // namespace braid::grey
