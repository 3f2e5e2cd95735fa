#include <braid/solvers/expr/node.hpp>

#include <algorithm>

namespace braid::solvers {
namespace {

Value quotient(Value a, Value b) { return b == 0 ? ~Value{0} : a / b; }
Value remainder(Value a, Value b) { return b == 0 ? a : a % b; }

// Works on magnitudes, as SMT-LIB defines it, so that the most negative value cannot overflow.
Value divide_signed(Op op, Value a, Value b, unsigned width) {
  const bool a_negative = (a & sign_bit(width)) != 0;
  const bool b_negative = (b & sign_bit(width)) != 0;
  a = a_negative ? -a & ones(width) : a;
  b = b_negative ? -b & ones(width) : b;
  if (op == Op::srem) return a_negative ? -remainder(a, b) : remainder(a, b);
  return a_negative != b_negative ? -quotient(a, b) : quotient(a, b);
}

Value unmasked(Operation operation, Value a, Value b, Value c) {
  const unsigned width = operation.operand_width;
  // clang-format off
  switch (operation.op) {
    case Op::constant:
    case Op::input:
    case Op::zero_extend: return a;
    case Op::sign_extend: return static_cast<Value>(to_signed(a, width));
    case Op::bit_not:     return ~a;
    case Op::extract:     return a >> operation.low_bit;
    case Op::add:         return a + b;
    case Op::sub:         return a - b;
    case Op::mul:         return a * b;
    case Op::udiv:        return quotient(a, b);
    case Op::urem:        return remainder(a, b);
    case Op::sdiv:
    case Op::srem:        return divide_signed(operation.op, a, b, width);
    case Op::bit_and:     return a & b;
    case Op::bit_or:      return a | b;
    case Op::bit_xor:     return a ^ b;
    case Op::shl:         return b < width ? a << b : 0;
    case Op::lshr:        return b < width ? a >> b : 0;
    case Op::ashr:        return from_signed(to_signed(a, width) >> std::min<Value>(b, width - 1),
                                             width);
    case Op::eq:          return a == b;
    case Op::ult:         return a < b;
    case Op::slt:         return to_signed(a, width) < to_signed(b, width);
    case Op::concat:      return a << (operation.width - width) | b;
    case Op::ite:         return a != 0 ? b : c;
  }
  // clang-format on
  __builtin_unreachable();
}

}  // namespace

Value Operation::operator()(Value a, Value b, Value c) const {
  return unmasked(*this, a, b, c) & ones(width);
}

}  // namespace braid::solvers
