// What each operator does to wrapped intervals, forwards and backwards. Both directions are sound:
// they may keep values that cannot occur, and never drop one that can.
#pragma once

#include <array>

#include <braid/solvers/expr/node.hpp>
#include <braid/solvers/fuzzy/intervals/wrapped_interval.hpp>

namespace braid::solvers::detail {

using OperandRanges = std::array<WrappedInterval, 3>;

// The results that operands in these ranges can give.
[[nodiscard]] WrappedInterval forward(Operation operation, const OperandRanges& operands);

// The values of operand `i` that can give a result in `result`, or nothing if there is none.
[[nodiscard]] std::optional<WrappedInterval> backward(Operation operation,
                                                      const OperandRanges& operands, unsigned i,
                                                      const WrappedInterval& result);

}  // namespace braid::solvers::detail
