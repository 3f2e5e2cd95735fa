// The operators, what each computes, and the record that a pool keeps for one expression.
//
// The set is minimal: a Boolean is a bit-vector of width 1, `a <= b` is `~(b < a)`, and `-a` is
// `0 - a`. Every operator is total, with SMT-LIB's results for division by zero and long shifts.
#pragma once

#include <array>
#include <cstdint>

#include <braid/solvers/expr/value.hpp>

namespace braid::solvers {

// clang-format off
enum class Op : std::uint8_t {
  constant, input,
  bit_not, extract, zero_extend, sign_extend,
  add, sub, mul, udiv, sdiv, urem, srem, bit_and, bit_or, bit_xor, shl, lshr, ashr,
  eq, ult, slt, concat,
  ite,
};
// clang-format on

[[nodiscard]] constexpr unsigned arity(Op op) {
  return op <= Op::input ? 0 : op <= Op::sign_extend ? 1 : op <= Op::concat ? 2 : 3;
}

[[nodiscard]] constexpr bool is_comparison(Op op) { return op >= Op::eq && op <= Op::slt; }
[[nodiscard]] constexpr bool is_division(Op op) { return op >= Op::udiv && op <= Op::srem; }
[[nodiscard]] constexpr bool is_bitwise(Op op) { return op >= Op::bit_and && op <= Op::bit_xor; }
[[nodiscard]] constexpr bool is_commutative(Op op) {
  return op == Op::add || op == Op::mul || op == Op::eq || is_bitwise(op);
}

// An operator with its widths: all that is needed to apply it to values.
struct Operation {
  Op op = Op::constant;
  std::uint8_t width = 0;
  std::uint8_t operand_width = 0;  // The width of the first operand.
  std::uint8_t low_bit = 0;        // The first bit that an `extract` keeps.

  [[nodiscard]] Value operator()(Value a, Value b = 0, Value c = 0) const;
  bool operator==(const Operation&) const = default;
};

// An expression's position in its pool. Operands come before their users.
using ExprId = std::uint32_t;

// A Bloom filter of input bytes: expressions whose filters are disjoint share no byte.
using ByteFilter = std::uint32_t;

[[nodiscard]] constexpr ByteFilter filter_of(std::uint32_t byte) {
  return ByteFilter{1} << (byte % 32);
}

namespace detail {

struct Node {
  Operation operation;
  // For a leaf, the first is the byte's index or the constant's place in the pool's table.
  std::array<ExprId, 3> operands{};
  ByteFilter filter = 0;
  std::uint8_t significant_bits = 0;
  std::uint8_t low_zeros = 0;
  std::uint64_t digest = 0;
};

}  // namespace detail
}  // namespace braid::solvers
