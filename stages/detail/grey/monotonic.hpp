// Monotonic conditions (sections III-B and III-F). If the operand only rises or only falls over all
// the samples, binary search finds where it passes the target.
//
// If no value of the byte meets an equality, the field grows by a less significant byte and the
// search goes on, up to 8 bytes: first big-endian to the right, then little-endian to the left.
// Only the operand's side of the target matters, so this solves a strcmp that returns -1, 0 or 1.
#pragma once

#include <optional>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/fields.hpp>

namespace braid::grey {

[[nodiscard]] std::optional<Penetration> solve_monotonic(const Problem& problem);

}  // namespace braid::grey
