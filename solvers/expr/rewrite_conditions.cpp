// Rewrites of comparisons and `ite`. They peel a comparison down to the field that it is about,
// which is what the input-to-state and range analyses look for.
#include <algorithm>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/expr/rewrite.hpp>

namespace braid::solvers::detail {
namespace {

Expr truth(Expr like, bool value) { return like.pool().boolean(value); }

bool fits_signed(Expr constant, unsigned width) {
  return to_signed(constant.value() & ones(width), width) ==
         to_signed(constant.value(), constant.width());
}

// The same comparison on fewer bits, if each side is an extension or a constant that fits.
Rewritten strip(Op extension, Op comparison, Expr a, Expr b) {
  const auto inner = [&](Expr e) { return e.is(extension) ? e[0].width() : 0; };
  const unsigned width = std::max(inner(a), inner(b));
  const auto fits = [&](Expr e) {
    if (!e.is_constant()) return e.is(extension);
    return extension == Op::sign_extend ? fits_signed(e, width) : e.significant_bits() <= width;
  };
  if (width == 0 || width == a.width() || !fits(a) || !fits(b)) return {};
  return binary(comparison, extract(a, 0, width), extract(b, 0, width));
}

// Moves an invertible operation to the constant's side.
Rewritten move_across(Expr a, Expr constant) {
  if (a.is(Op::bit_not)) return eq(a[0], ~constant);
  if (a.is_with_constant(Op::add)) return eq(a[0], constant - a[1]);
  if (a.is_with_constant(Op::bit_xor)) return eq(a[0], constant ^ a[1]);
  if (a.is(Op::sub) && a[0].is_constant()) return eq(a[1], a[0] - constant);
  if ((a.is(Op::sub) || a.is(Op::bit_xor)) && constant.value() == 0) return eq(a[0], a[1]);
  return {};
}

Rewritten equals_constant(Expr a, Expr constant) {
  const Value value = constant.value();
  if (a.width() == 1) return value != 0 ? a : ~a;
  if ((value & ~live_mask(a)) != 0) return truth(a, false);
  if (a.is(Op::sign_extend) && !fits_signed(constant, a[0].width())) return truth(a, false);
  if (a.is(Op::bit_or) && value == 0) return eq(a[0], 0) & eq(a[1], 0);
  // A field of input bytes stays whole, but constants and single flags are compared separately.
  if (a.is(Op::concat) && (a[0].is_constant() || a[1].is_constant() || a[0].width() == 1)) {
    return eq(a[0], value >> a[1].width()) & eq(a[1], value);
  }
  if (a.is(Op::ite) && (a[1].is_constant() || a[2].is_constant())) {
    return ite(a[0], eq(a[1], constant), eq(a[2], constant));
  }
  return move_across(a, constant);
}

}  // namespace

Rewritten rewrite_eq(Expr a, Expr b) {
  if (a == b) return truth(a, true);
  if (b.is_constant()) {
    if (const auto simpler = equals_constant(a, b)) return simpler;
  }
  if (a.is_with_constant(Op::add) && b.is_with_constant(Op::add)) return eq(a - b[1], b[0]);
  if (a.is_with_constant(Op::add) && a[0] == b) return eq(a[1], 0);
  if (b.is_with_constant(Op::add) && b[0] == a) return eq(b[1], 0);
  if (const auto narrower = strip(Op::zero_extend, Op::eq, a, b)) return narrower;
  return strip(Op::sign_extend, Op::eq, a, b);
}

Rewritten rewrite_ult(Expr a, Expr b) {
  if (a == b || b.is_constant(0)) return truth(a, false);
  if (b.is_constant() && live_mask(a) < b.value()) return truth(a, true);
  if (a.is_constant() && live_mask(b) <= a.value()) return truth(a, false);
  if (b.is_constant(1)) return eq(a, 0);
  if (a.is_constant(0)) return ne(b, 0);
  return strip(Op::zero_extend, Op::ult, a, b);
}

Rewritten rewrite_slt(Expr a, Expr b) {
  if (a == b) return truth(a, false);
  if (std::max(a.significant_bits(), b.significant_bits()) < a.width()) return ult(a, b);
  return strip(Op::sign_extend, Op::slt, a, b);
}

Rewritten rewrite_ite(Expr condition, Expr then, Expr otherwise) {
  if (condition.is_constant()) return condition.value() != 0 ? then : otherwise;
  if (then == otherwise) return then;
  if (condition.is(Op::bit_not)) return ite(condition[0], otherwise, then);
  if (then.width() > 1) return {};
  if (then.is_constant()) return then.value() != 0 ? condition | otherwise : ~condition & otherwise;
  if (otherwise.is_constant()) return otherwise.value() != 0 ? ~condition | then : condition & then;
  return {};
}

}  // namespace braid::solvers::detail
