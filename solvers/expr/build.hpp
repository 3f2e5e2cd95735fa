// Builds expressions as one writes them: `ult(concat(high, low) + 1, 0x100)`.
//
// Operands have equal widths unless the function says otherwise, and a number on the right takes
// the width of the left. Comparisons give one bit, which `~`, `&` and `|` combine.
#pragma once

#include <concepts>

#include <braid/solvers/expr/pool.hpp>

namespace braid::solvers {

template <class T>
concept Operand = std::same_as<T, Expr> || std::convertible_to<T, Value>;

// Any operator with two operands of one width.
[[nodiscard]] inline Expr binary(Op op, Expr a, Expr b) {
  return a.pool().make(op, is_comparison(op) ? 1 : a.width(), {a, b});
}
[[nodiscard]] inline Expr binary(Op op, Expr a, std::convertible_to<Value> auto b) {
  return binary(op, a, a.literal(static_cast<Value>(b)));
}

inline Expr operator~(Expr a) { return a.pool().make(Op::bit_not, a.width(), {a}); }
inline Expr operator-(Expr a) { return binary(Op::sub, a.literal(0), a); }
Expr operator+(Expr a, Operand auto b) { return binary(Op::add, a, b); }
Expr operator-(Expr a, Operand auto b) { return binary(Op::sub, a, b); }
Expr operator*(Expr a, Operand auto b) { return binary(Op::mul, a, b); }
Expr operator&(Expr a, Operand auto b) { return binary(Op::bit_and, a, b); }
Expr operator|(Expr a, Operand auto b) { return binary(Op::bit_or, a, b); }
Expr operator^(Expr a, Operand auto b) { return binary(Op::bit_xor, a, b); }

Expr shl(Expr a, Operand auto b) { return binary(Op::shl, a, b); }
Expr lshr(Expr a, Operand auto b) { return binary(Op::lshr, a, b); }
Expr ashr(Expr a, Operand auto b) { return binary(Op::ashr, a, b); }
Expr udiv(Expr a, Operand auto b) { return binary(Op::udiv, a, b); }
Expr sdiv(Expr a, Operand auto b) { return binary(Op::sdiv, a, b); }
Expr urem(Expr a, Operand auto b) { return binary(Op::urem, a, b); }
Expr srem(Expr a, Operand auto b) { return binary(Op::srem, a, b); }

// `b op a`, where `b` may be a number.
Expr reversed(Op op, Expr a, Operand auto b) {
  if constexpr (std::same_as<decltype(b), Expr>) {
    return binary(op, b, a);
  } else {
    return binary(op, a.literal(static_cast<Value>(b)), a);
  }
}

Expr eq(Expr a, Operand auto b) { return binary(Op::eq, a, b); }
Expr ult(Expr a, Operand auto b) { return binary(Op::ult, a, b); }
Expr slt(Expr a, Operand auto b) { return binary(Op::slt, a, b); }
Expr ugt(Expr a, Operand auto b) { return reversed(Op::ult, a, b); }
Expr sgt(Expr a, Operand auto b) { return reversed(Op::slt, a, b); }
Expr ne(Expr a, Operand auto b) { return ~eq(a, b); }
Expr ule(Expr a, Operand auto b) { return ~ugt(a, b); }
Expr sle(Expr a, Operand auto b) { return ~sgt(a, b); }
Expr uge(Expr a, Operand auto b) { return ~ult(a, b); }
Expr sge(Expr a, Operand auto b) { return ~slt(a, b); }

inline Expr ite(Expr condition, Expr then, Expr otherwise) {
  return then.pool().make(Op::ite, then.width(), {condition, then, otherwise});
}

inline Expr concat(Expr high, Expr low) {
  return low.pool().make(Op::concat, high.width() + low.width(), {high, low});
}

// The `width` bits of `a` from `low_bit` upwards.
inline Expr extract(Expr a, unsigned low_bit, unsigned width) {
  return a.pool().make(Op::extract, width, {a}, low_bit);
}

// `width` is that of the result.
inline Expr zero_extend(Expr a, unsigned width) {
  return a.pool().make(Op::zero_extend, width, {a});
}
inline Expr sign_extend(Expr a, unsigned width) {
  return a.pool().make(Op::sign_extend, width, {a});
}

inline Expr rotate_left(Expr a, Expr count) {
  const Expr within = urem(count, a.width());
  return shl(a, within) | lshr(a, a.literal(a.width()) - within);
}
inline Expr rotate_right(Expr a, Expr count) {
  const Expr within = urem(count, a.width());
  return lshr(a, within) | shl(a, a.literal(a.width()) - within);
}

}  // namespace braid::solvers
