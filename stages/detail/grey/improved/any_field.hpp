// Finds the field for a modular line. Unlike the paper's seven cases, it may have any size, since
// formats have 3-byte fields, and the cursor may be on either end of it.
#pragma once

#include <optional>

#include <braid/stages/detail/grey/fields.hpp>
#include <braid/stages/detail/grey/improved/modular_line.hpp>

namespace braid::grey {

// Tries fields of 1 to 8 bytes in both orders, the smallest first, and the cursor's direction
// before the other. Returns the first for which a probe finds the operand that the line predicts.
[[nodiscard]] std::optional<Assignment> solve_on_line(const Problem& problem,
                                                      const ModularLine& line);

}  // namespace braid::grey
