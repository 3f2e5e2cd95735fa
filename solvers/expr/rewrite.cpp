#include <braid/solvers/expr/rewrite.hpp>

#include <algorithm>

#include <braid/solvers/expr/build.hpp>

namespace braid::solvers::detail {
namespace {

BitSpan unclamped_live_bits(const Term& term) {
  using std::max, std::min;
  const BitSpan a{term.a.low_zeros(), term.a.significant_bits()};
  const BitSpan b{term.b.low_zeros(), term.b.significant_bits()};
  const unsigned all = term.width();
  const unsigned cut = term.operation.low_bit;
  // clang-format off
  switch (term.op()) {
    case Op::extract:     return {a.begin - min(a.begin, cut), a.end - min(a.end, cut)};
    case Op::zero_extend: return a;
    case Op::sign_extend:
    case Op::shl:         return {a.begin, all};
    case Op::add:         return {min(a.begin, b.begin), max(a.end, b.end) + 1};
    case Op::sub:         return {min(a.begin, b.begin), all};
    case Op::mul:         return {a.begin + b.begin, a.end + b.end};
    case Op::udiv:        return {0, term.b.is_constant() && b.end > 0
                                         ? a.end - min(a.end, b.end - 1) : all};
    case Op::urem:
    case Op::lshr:        return {0, a.end};
    case Op::bit_and:     return {max(a.begin, b.begin), min(a.end, b.end)};
    case Op::bit_or:
    case Op::bit_xor:     return {min(a.begin, b.begin), max(a.end, b.end)};
    case Op::concat:      return {b.end == 0 ? a.begin + term.b.width() : b.begin,
                                  a.end + term.b.width()};
    case Op::ite:         return {min(b.begin, term.c.low_zeros()),
                                  max(b.end, term.c.significant_bits())};
    default:              return {0, all};
  }
  // clang-format on
}

bool is_flag(Expr e) { return e.is(Op::ite) && e[1].is_constant() && e[2].is_constant(); }

// A flag is `ite(c, k1, k2)`. An operation on it and constants is again a flag, so a condition
// that a program stores, shifts and tests comes out as the condition itself.
Rewritten fold_into_flag(const Term& term) {
  const bool unary = arity(term.op()) == 1;
  const Expr flag = is_flag(term.a) ? term.a : term.b;
  const Expr other = is_flag(term.a) ? term.b : term.a;
  if (term.op() == Op::ite || !is_flag(flag) || !(unary || other.is_constant())) return {};
  const auto arm = [&](unsigned i) {
    const auto value = [&](Expr e) { return e == flag ? flag[i].value() : e.value(); };
    return flag.pool().constant(term.operation(value(term.a), value(term.b)), term.width());
  };
  return ite(flag[0], arm(1), arm(2));
}

}  // namespace

BitSpan live_bits(const Term& term) {
  const BitSpan bits = unclamped_live_bits(term);
  return {std::min(bits.begin, term.width()), std::min(bits.end, term.width())};
}

// Each step goes to a narrower expression or ends, so the depth is bounded by the width.
Value live_mask(Expr e) {
  if (e.is_constant()) return e.value();
  if (e.is(Op::zero_extend) && e[0].width() < e.width()) return live_mask(e[0]);
  if (e.is(Op::concat)) return live_mask(e[0]) << e[1].width() | live_mask(e[1]);
  if (e.is_with_constant(Op::bit_and)) return e[1].value();
  if (is_flag(e)) return e[1].value() | e[2].value();
  return ones(e.significant_bits()) & ~ones(e.low_zeros());
}

Rewritten rewrite(const Term& term) {
  if (const auto flag = fold_into_flag(term)) return flag;
  const auto& [operation, a, b, c] = term;
  // clang-format off
  switch (operation.op) {
    case Op::constant:
    case Op::input:       break;
    case Op::bit_not:     return a.is(Op::bit_not) ? Rewritten{a[0]} : std::nullopt;
    case Op::extract:     return rewrite_extract(a, operation.low_bit, operation.width);
    case Op::zero_extend:
    case Op::sign_extend: return rewrite_extension(operation.op, a, operation.width);
    case Op::concat:      return rewrite_concat(a, b);
    case Op::add:         return rewrite_add(a, b);
    case Op::sub:         return rewrite_sub(a, b);
    case Op::mul:         return rewrite_mul(a, b);
    case Op::udiv:
    case Op::sdiv:
    case Op::urem:
    case Op::srem:        return rewrite_division(operation.op, a, b);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:     return rewrite_bitwise(operation.op, a, b);
    case Op::shl:
    case Op::lshr:
    case Op::ashr:        return rewrite_shift(operation.op, a, b);
    case Op::eq:          return rewrite_eq(a, b);
    case Op::ult:         return rewrite_ult(a, b);
    case Op::slt:         return rewrite_slt(a, b);
    case Op::ite:         return rewrite_ite(a, b, c);
  }
  // clang-format on
  return {};
}

}  // namespace braid::solvers::detail
