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

// Returns an exact solution if there is one (not always, for the divisor of a signed division), and
// otherwise a close value. It keeps what it can of `current`, and prefers a value in `range`.
[[nodiscard]] Value invert(const Equation& equation, const WrappedInterval& range);

}  // namespace braid::solvers::detail
