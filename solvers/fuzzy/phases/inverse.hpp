// Inverses of the binary operators: which operand gives a wanted result.
#pragma once

#include <braid/solvers/expr/node.hpp>
#include <braid/solvers/fuzzy/intervals/wrapped_interval.hpp>

namespace braid::solvers::detail {

struct Equation {
  Operation operation;  // Arithmetic, bitwise or a shift.
  unsigned unknown;     // Which of the two operands is sought.
  Value current;        // Its present value.
  Value other;
  Value result;
};

// An exact solution where one exists; for a divisor of a signed division, usually. It keeps what it
// can of the present value, and prefers one in `range`. Otherwise a value that comes close.
[[nodiscard]] Value invert(const Equation& equation, const WrappedInterval& range);

}  // namespace braid::solvers::detail
