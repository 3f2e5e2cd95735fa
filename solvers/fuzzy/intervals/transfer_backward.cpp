
#include <braid/solvers/fuzzy/intervals/transfer.hpp>

namespace braid::solvers::detail {
namespace {

using Interval = WrappedInterval;
using Narrowed = std::optional<Interval>;

Narrowed between(Value min, Value max, unsigned width) {
  return min <= max ? Narrowed{{min, max, width}} : std::nullopt;
}

// The low bits of those members of `result` that lie within `block`.
Narrowed within(const Interval& result, const Interval& block, unsigned width) {
  const Narrowed common = block.intersect(result);
  return common ? Narrowed{common->extract(0, width)} : std::nullopt;
}

Narrowed equal(const Interval& other, bool holds) {
  if (holds) return other;
  if (!other.is_single()) return Interval::full(other.width());
  return Interval{other.first() + 1, other.first() - 1, other.width()};
}

Narrowed less(bool is_left, const Interval& other, bool holds) {
  const unsigned width = other.width();
  if (is_left) {
    if (!holds) return Interval{other.min(), ones(width), width};
    return other.max() == 0 ? std::nullopt : between(0, other.max() - 1, width);
  }
  if (!holds) return Interval{0, other.max(), width};
  return other.min() == ones(width) ? std::nullopt : between(other.min() + 1, ones(width), width);
}

Narrowed compared(Op op, bool is_left, const Interval& other, bool holds) {
  if (op == Op::eq) return equal(other, holds);
  if (op == Op::ult) return less(is_left, other, holds);
  const Narrowed biased = less(is_left, other.biased(), holds);
  return biased ? Narrowed{biased->biased()} : std::nullopt;
}

// A bound on extracted bits bounds the whole value only if the bits above them are fixed.
Narrowed extracted(Operation operation, const Interval& whole, const Interval& result) {
  const unsigned low_bit = operation.low_bit;
  const Value above = whole.min() & ~ones(low_bit + operation.width);
  if (above != (whole.max() & ~ones(low_bit + operation.width))) return whole;
  return Interval{above | result.first() << low_bit,
                  above | result.last() << low_bit | ones(low_bit), whole.width()};
}

Narrowed concatenated(const Interval& high, const Interval& low, unsigned i,
                      const Interval& result) {
  const unsigned seam = low.width();
  if (i == 0) {
    const Interval aligned = result - Interval{low.min(), low.max(), result.width()};
    if (aligned.span() > ones(result.width()) - ones(seam)) return high;
    const Value to_first = -aligned.first() & ones(seam);
    if (to_first > aligned.span()) return {};
    return Interval{(aligned.first() + to_first) >> seam, aligned.last() >> seam, high.width()};
  }
  if (!high.is_single()) return result.extract(0, seam);
  const Value base = high.first() << seam;
  return within(result, {base, base | ones(seam), result.width()}, seam);
}

Narrowed factor(const Interval& own, const Interval& other, const Interval& result) {
  Value largest = 0;
  if (other.min() == 0 || __builtin_mul_overflow(own.max(), other.max(), &largest) ||
      largest > ones(own.width())) {
    return own;
  }
  const Value least = result.min() == 0 ? 0 : (result.min() - 1) / other.max() + 1;
  return between(least, result.max() / other.min(), own.width());
}

Narrowed dividend(const Interval& own, const Interval& divisor, const Interval& result) {
  if (divisor.min() == 0) return own;
  const Value top = ones(own.width());
  if (result.min() > top / divisor.min()) return {};
  const bool bounded = result.max() < top / divisor.max();
  return between(result.min() * divisor.min(),
                 bounded ? (result.max() + 1) * divisor.max() - 1 : top, own.width());
}

// `a & b` is at most either operand, and equals one of them where the other is all ones.
Narrowed conjunct(const Interval& other, const Interval& result) {
  if (other.min() == ones(other.width())) return result;
  return Interval{result.min(), ones(other.width()), other.width()};
}

Narrowed selected(const OperandRanges& operands, unsigned i, const Interval& result) {
  if (i > 0) return operands[0] == Interval::of(i == 1 ? 1 : 0, 1) ? result : operands[i];
  return between(operands[2].intersect(result) ? 0 : 1, operands[1].intersect(result) ? 1 : 0, 1);
}

}  // namespace

std::optional<WrappedInterval> backward(Operation operation, const OperandRanges& operands,
                                        unsigned i, const WrappedInterval& result) {
  const Interval& own = operands[i];
  const Interval& other = operands[i == 0 ? 1 : 0];
  const unsigned width = own.width();
  if (is_comparison(operation.op)) {
    return result.is_single() ? compared(operation.op, i == 0, other, result.first() != 0) : own;
  }
  // clang-format off
  switch (operation.op) {
    case Op::bit_not:     return ~result;
    case Op::extract:     return extracted(operation, own, result);
    case Op::zero_extend: return within(result, {0, ones(width), result.width()}, width);
    case Op::sign_extend: return within(result, {-sign_bit(width), sign_bit(width) - 1,
                                                 result.width()}, width);
    case Op::add:         return result - other;
    case Op::sub:         return i == 0 ? result + other : other - result;
    case Op::mul:         return factor(own, other, result);
    case Op::udiv:        return i == 0 ? dividend(own, other, result) : own;
    case Op::bit_and:     return conjunct(other, result);
    case Op::bit_or:      return ~*conjunct(~other, ~result);
    case Op::bit_xor:     return forward(operation, {result, other});
    case Op::concat:      return concatenated(operands[0], operands[1], i, result);
    case Op::ite:         return selected(operands, i, result);
    default:              return own;
  }
  // clang-format on
}

}  // namespace braid::solvers::detail
