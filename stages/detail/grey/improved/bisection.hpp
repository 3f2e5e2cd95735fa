// The paper's binary search (../monotonic.hpp), for functions that overflow or change sign. Three
// ordered samples around the target are enough, a second crossing is tried, and a field may have 32
// bytes. It watches the distance to the target too, and so stops where the field ends.
#pragma once

#include <optional>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/fields.hpp>

namespace braid::grey {

// Returns an exact solution for an equality, and the closest approach for an inequality.
[[nodiscard]] std::optional<Assignment> solve_by_bisection(const Problem& problem);

}  // namespace braid::grey
