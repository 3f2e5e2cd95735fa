// Rewrites of sums, products and quotients, and the recovery of a division by a constant from the
// multiplication that a compiler put in its place.
#include <algorithm>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/expr/rewrite.hpp>

namespace braid::solvers::detail {
namespace {

// The d for which `x * magic >> shift` is `x / d` whenever x is at most `largest`. A magic number
// is 2^shift / d rounded up, and serves while the excess, times x, stays below 2^shift.
std::optional<Value> divisor_of(Value magic, unsigned shift, Value largest) {
  if (magic < 2 || shift >= max_width || magic >= Value{1} << shift) return {};
  const Value divisor = ones(shift) / magic + 1;
  const Value excess = divisor * magic - (Value{1} << shift);
  if (excess == 0 || divisor > largest || excess > ones(shift) / largest) return {};
  return divisor;
}

Expr without(Op extension, Expr e) { return e.is(extension) ? e[0] : e; }

// `(x * magic >> shift) - (x >> 63)` with arithmetic shifts, which rounds towards zero.
Rewritten recognise_signed_division(Expr a, Expr b) {
  const Expr high = without(Op::sign_extend, a);
  if (!b.is(Op::sign_extend) || b[0].width() != 1 || !high.is(Op::extract)) return {};
  const Expr product = high[0];
  if (!product.is_with_constant(Op::mul) || !product[0].is(Op::sign_extend)) return {};
  const Expr x = product[0][0];
  const unsigned exact_width = x.width() + product[1].significant_bits();
  if (exact_width > high.low_bit() + high.width() || x.width() > a.width()) return {};
  const auto divisor = divisor_of(product[1].value(), high.low_bit(), sign_bit(x.width()));
  if (!divisor || *divisor == sign_bit(x.width()) || b[0] != extract(x, x.width() - 1, 1)) {
    return {};
  }
  return sign_extend(sdiv(x, *divisor), a.width());
}

}  // namespace

Rewritten rewrite_add(Expr a, Expr b) {
  if (b.is_constant(0)) return a;
  if (b.is_constant()) {
    if (a.is_with_constant(Op::add)) return a[0] + (a[1] + b);
    if (a.is(Op::sub) && a[0].is_constant()) return (a[0] + b) - a[1];
    return {};
  }
  if (a.is_with_constant(Op::add)) return (a[0] + b) + a[1];
  if (b.is_with_constant(Op::add)) return (a + b[0]) + b[1];
  if (a.is(Op::sub) && a[1] == b) return a[0];
  if (b.is(Op::sub) && b[1] == a) return b[0];
  return join_disjoint(a, b);
}

Rewritten rewrite_sub(Expr a, Expr b) {
  if (a == b) return a.literal(0);
  if (b.is_constant()) return a + -b.value();
  if (a.is_with_constant(Op::add)) return (a[0] - b) + a[1];
  if (b.is_with_constant(Op::add)) return (a - b[0]) - b[1];
  if (b.is(Op::sub) && b[0].is_constant()) return (b[1] + a) - b[0];
  if (b.is(Op::sub) && b[0] == a) return b[1];
  for (const unsigned i : {0U, 1U}) {
    if (a.is(Op::add) && a[i] == b) return a[1 - i];
    if (b.is(Op::add) && b[i] == a) return -b[1 - i];
  }
  return recognise_signed_division(a, b);
}

Rewritten rewrite_mul(Expr a, Expr b) {
  if (!b.is_constant()) return {};
  if (is_power_of_two(b.value())) return shl(a, b.low_zeros());
  if (b.value() == ones(b.width())) return -a;
  if (a.is_with_constant(Op::mul)) return a[0] * (a[1] * b);
  return {};
}

Rewritten rewrite_division(Op op, Expr a, Expr b) {
  const bool is_quotient = op == Op::udiv || op == Op::sdiv;
  if (op == Op::sdiv || op == Op::srem) {
    if (std::max(a.significant_bits(), b.significant_bits()) == a.width()) return {};
    return is_quotient ? udiv(a, b) : urem(a, b);
  }
  if (!b.is_constant() || b.value() == 0) return {};
  if (is_power_of_two(b.value())) return is_quotient ? lshr(a, b.low_zeros()) : a & (b.value() - 1);
  if (a.is(Op::zero_extend) && b.significant_bits() <= a[0].width()) {
    return zero_extend(binary(op, a[0], b.value()), a.width());
  }
  return {};
}

Rewritten recognise_division(Expr product, unsigned low_bit, unsigned width) {
  if (!product.is_with_constant(Op::mul)) return {};
  const Expr x = product[0];
  if (x.significant_bits() + product[1].significant_bits() > product.width()) return {};
  const auto divisor = divisor_of(product[1].value(), low_bit, ones(x.significant_bits()));
  if (!divisor) return {};
  return extract(udiv(x, *divisor), 0, width);
}

}  // namespace braid::solvers::detail
