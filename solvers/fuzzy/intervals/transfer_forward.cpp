#include <algorithm>

#include <braid/solvers/fuzzy/intervals/transfer.hpp>

namespace braid::solvers::detail {
namespace {

using Interval = WrappedInterval;

Interval verdict(bool always, bool never) { return {always ? 1U : 0U, never ? 0U : 1U, 1}; }

Interval less(const Interval& a, const Interval& b) {
  return verdict(a.max() < b.min(), a.min() >= b.max());
}

bool is_non_negative(const Interval& a) { return a.max() < sign_bit(a.width()); }

Interval sign_extended(const Interval& a, unsigned width) {
  const Value bias = sign_bit(a.width());
  return {a.biased().min() - bias, a.biased().max() - bias, width};
}

Interval product(const Interval& a, const Interval& b) {
  if (b.is_single()) return a.times(b.first());
  if (a.is_single()) return b.times(a.first());
  Value largest = 0;
  if (__builtin_mul_overflow(a.max(), b.max(), &largest) || largest > ones(a.width())) {
    return Interval::full(a.width());
  }
  return {a.min() * b.min(), largest, a.width()};
}

Interval quotient(const Interval& a, const Interval& b) {
  if (b.min() == 0) return Interval::full(a.width());
  return {a.min() / b.max(), a.max() / b.min(), a.width()};
}

Interval remainder(const Interval& a, const Interval& b) {
  if (a.max() < b.min()) return a;
  return {0, b.min() == 0 ? a.max() : std::min(a.max(), b.max() - 1), a.width()};
}

Interval signed_division(Operation divide, const Interval& a, const Interval& b) {
  const bool is_quotient = divide.op == Op::sdiv;
  if (is_non_negative(a) && is_non_negative(b)) {
    return is_quotient ? quotient(a, b) : remainder(a, b);
  }
  if (!b.is_single() || b.first() == 0 || !is_non_negative(b)) return Interval::full(a.width());
  if (!is_quotient) return {1 - b.first(), b.first() - 1, a.width()};
  const Value bias = sign_bit(a.width());
  return {divide(a.biased().min() ^ bias, b.first()), divide(a.biased().max() ^ bias, b.first()),
          a.width()};
}

// The bits that every member has set, and those that any may have. Members of an interval agree
// on all bits above the highest in which its ends differ.
struct KnownBits {
  explicit KnownBits(const Interval& a) {
    const Value loose = ones(bit_length(a.min() ^ a.max()));
    always = a.min() & ~loose;
    maybe = a.max() | loose;
  }

  Value always;
  Value maybe;
};

Interval bitwise(Op op, const Interval& a, const Interval& b) {
  const KnownBits x{a};
  const KnownBits y{b};
  if (op == Op::bit_and) {
    return {x.always & y.always, std::min({x.maybe & y.maybe, a.max(), b.max()}), a.width()};
  }
  if (op == Op::bit_or) {
    return {std::max({x.always | y.always, a.min(), b.min()}), x.maybe | y.maybe, a.width()};
  }
  return {(x.always & ~y.maybe) | (y.always & ~x.maybe),
          (x.maybe | y.maybe) & ~(x.always & y.always), a.width()};
}

Interval shifted(Operation shift, const Interval& a, const Interval& b) {
  const unsigned width = a.width();
  if (shift.op == Op::shl) {
    if (b.max() > width - bit_length(a.max())) return Interval::full(width);
    return {shift(a.min(), b.min()), shift(a.max(), b.max()), width};
  }
  if (shift.op == Op::ashr && !is_non_negative(a)) return Interval::full(width);
  return {shift(a.min(), b.max()), shift(a.max(), b.min()), width};
}

}  // namespace

WrappedInterval forward(Operation operation, const OperandRanges& operands) {
  const auto& [a, b, c] = operands;
  const unsigned width = operation.width;
  if (std::all_of(&a, &a + arity(operation.op), [](const auto& x) { return x.is_single(); })) {
    return Interval::of(operation(a.first(), b.first(), c.first()), width);
  }
  // clang-format off
  switch (operation.op) {
    case Op::constant:
    case Op::input:       break;
    case Op::bit_not:     return ~a;
    case Op::extract:     return a.extract(operation.low_bit, width);
    case Op::zero_extend: return {a.min(), a.max(), width};
    case Op::sign_extend: return sign_extended(a, width);
    case Op::add:         return a + b;
    case Op::sub:         return a - b;
    case Op::mul:         return product(a, b);
    case Op::udiv:        return quotient(a, b);
    case Op::urem:        return remainder(a, b);
    case Op::sdiv:
    case Op::srem:        return signed_division(operation, a, b);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:     return bitwise(operation.op, a, b);
    case Op::shl:
    case Op::lshr:
    case Op::ashr:        return shifted(operation, a, b);
    case Op::eq:          return verdict(false, !a.intersect(b));
    case Op::ult:         return less(a, b);
    case Op::slt:         return less(a.biased(), b.biased());
    case Op::concat:      return {operation(a.first(), b.min()), operation(a.last(), b.max()),
                                  width};
    case Op::ite:         return !a.is_single() ? b.hull(c) : a.first() != 0 ? b : c;
  }
  // clang-format on
  return Interval::full(width);
}

}  // namespace braid::solvers::detail
