// Finds where a function of one variable crosses zero: by secants, which solve a linear function in
// one step, and by bisection of the variable's ranks where they make too little progress.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <braid/stages/detail/numbers/variable.hpp>

namespace braid::operands {

// The function at a rank, or nothing where it is not defined. Each call costs a run.
using Gap = std::function<std::optional<Real>(std::int64_t)>;

struct Crossing {
  std::optional<std::int64_t> root;
  std::vector<std::int64_t> neighbours;  // Close ranks on both sides, where it is not zero.
};

// Gives up within a few runs if the function is not smooth around `start`, as happens when the
// variable is not the one that the target reads.
[[nodiscard]] std::optional<Crossing> find_crossing(const Variable& variable, Real start,
                                                    const Gap& gap);

}  // namespace braid::operands
