// The simplifier. It gives the many ways in which compilers spell one idea a single form, so that
// the solver's analyses need to know only that form:
//
//   - constants are on the right, and an added constant is outermost;
//   - constant shifts and masks are `extract`, `concat` and extensions;
//   - a `concat` nests to the right, but its leading zeros and trailing constant are outermost;
//   - a comparison with a constant is stripped of all that can move to the constant's side.
#pragma once

#include <optional>

#include <braid/solvers/expr/pool.hpp>

namespace braid::solvers::detail {

// An expression that is about to be built. Its widths agree, and not all operands are constants.
struct Term {
  Operation operation;
  Expr a, b, c;

  [[nodiscard]] Op op() const { return operation.op; }
  [[nodiscard]] unsigned width() const { return operation.width; }
  [[nodiscard]] Expr operator[](unsigned i) const { return i == 0 ? a : i == 1 ? b : c; }
};

// The bits from `begin` to below `end`.
struct BitSpan {
  unsigned begin = 0;
  unsigned end = 0;
};

// The bits of the result that may be set.
[[nodiscard]] BitSpan live_bits(const Term& term);
// The bits of `e` that may be set, as a mask. Unlike a span, it can have gaps within a `concat`.
[[nodiscard]] Value live_mask(Expr e);

// An equivalent expression, or nothing if the term is to be stored as it is.
using Rewritten = std::optional<Expr>;

[[nodiscard]] Rewritten rewrite(const Term& term);

// rewrite_arithmetic.cpp
[[nodiscard]] Rewritten rewrite_add(Expr a, Expr b);
[[nodiscard]] Rewritten rewrite_sub(Expr a, Expr b);
[[nodiscard]] Rewritten rewrite_mul(Expr a, Expr b);
[[nodiscard]] Rewritten rewrite_division(Op op, Expr a, Expr b);
[[nodiscard]] Rewritten recognise_division(Expr product, unsigned low_bit, unsigned width);

// rewrite_bits.cpp
[[nodiscard]] Rewritten rewrite_bitwise(Op op, Expr a, Expr b);
[[nodiscard]] Rewritten rewrite_shift(Op op, Expr a, Expr b);
[[nodiscard]] Rewritten join_disjoint(Expr a, Expr b);

// rewrite_layout.cpp
[[nodiscard]] Rewritten rewrite_extract(Expr a, unsigned low_bit, unsigned width);
[[nodiscard]] Rewritten rewrite_extension(Op op, Expr a, unsigned width);
[[nodiscard]] Rewritten rewrite_concat(Expr high, Expr low);

// rewrite_conditions.cpp
[[nodiscard]] Rewritten rewrite_eq(Expr a, Expr b);
[[nodiscard]] Rewritten rewrite_ult(Expr a, Expr b);
[[nodiscard]] Rewritten rewrite_slt(Expr a, Expr b);
[[nodiscard]] Rewritten rewrite_ite(Expr condition, Expr then, Expr otherwise);

}  // namespace braid::solvers::detail
