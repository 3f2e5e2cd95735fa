// Rewrites of `extract`, `concat` and the extensions. A value that is stored byte by byte and
// loaded again comes back as the same expression.
#include <algorithm>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/expr/rewrite.hpp>

namespace braid::solvers::detail {
namespace {

// Wider operations do not fit the evaluator's SIMD lanes, so they are narrowed where that is exact.
constexpr unsigned word_width = 64;

// How many levels of two expressions `is_narrowed` compares.
constexpr unsigned max_narrowed_depth = 4;

bool is_extension(Expr e) { return e.is(Op::zero_extend) || e.is(Op::sign_extend); }

Expr extract_from_concat(Expr a, unsigned low_bit, unsigned width) {
  const unsigned seam = a[1].width();
  if (low_bit >= seam) return extract(a[0], low_bit - seam, width);
  if (low_bit + width <= seam) return extract(a[1], low_bit, width);
  const Expr low = extract(a[1], low_bit, seam - low_bit);
  return concat(extract(a[0], 0, width - low.width()), low);
}

Expr extract_from_extension(Expr a, unsigned low_bit, unsigned width) {
  // Bits wholly within a zero extension never get here: they are known to be zero.
  const unsigned from = std::min(low_bit, a[0].width() - 1);
  const Expr kept = extract(a[0], from, std::min(width, a[0].width() - from));
  return a.pool().make(a.op(), width, {kept});
}

bool fits_word(Op division, Expr e) {
  if (division == Op::udiv || division == Op::urem) return e.significant_bits() <= word_width;
  return e.significant_bits() < word_width || (e.is(Op::sign_extend) && e[0].width() <= word_width);
}

// The low bits of these operations depend only on the low bits of their operands.
bool keeps_low_bits(Op op) {
  return is_bitwise(op) || op == Op::add || op == Op::sub || op == Op::mul;
}

// Narrowing pays only if the operands get simpler; otherwise it would copy a chain for each width.
bool narrows_well(Expr a) {
  if (!keeps_low_bits(a.op())) return false;
  const auto is_layout = [](Expr e) { return is_extension(e) || e.is(Op::concat); };
  return a[0].is_constant() || a[1].is_constant() || (is_layout(a[0]) && is_layout(a[1]));
}

// Whether `low` is `whole` computed in fewer bits, as other engines' simplifiers leave it.
bool is_narrowed(Expr low, Expr whole, unsigned depth = max_narrowed_depth) {
  if (low == extract(whole, 0, low.width())) return true;
  if (depth == 0 || low.op() != whole.op() || !keeps_low_bits(low.op())) return false;
  const auto match = [&](unsigned i) {
    return is_narrowed(low[i], whole[0], depth - 1) && is_narrowed(low[1 - i], whole[1], depth - 1);
  };
  return match(0) || (is_commutative(low.op()) && match(1));
}

// One expression for two neighbouring parts of a `concat`, if they belong together.
Rewritten merge(Expr high, Expr low) {
  const unsigned width = high.width() + low.width();
  if (high.is_constant() && low.is_constant()) return concat(high, low);
  if (high.is(Op::extract) && high.low_bit() >= low.width()) {
    const unsigned low_bit = high.low_bit() - low.width();
    const bool adjoins =
        low_bit == 0 ? is_narrowed(low, high[0]) : low == extract(high[0], low_bit, low.width());
    if (adjoins) return extract(high[0], low_bit, width);
  }
  if (high.is(Op::sign_extend) && high[0].width() == 1 &&
      extract(low, low.width() - 1, 1) == high[0]) {
    return sign_extend(low, width);
  }
  if (high.is(Op::ite) && low.is(Op::ite) && high[0] == low[0]) {
    return ite(high[0], concat(high[1], low[1]), concat(high[2], low[2]));
  }
  return {};
}

}  // namespace

Rewritten rewrite_extract(Expr a, unsigned low_bit, unsigned width) {
  if (width == a.width()) return a;
  if (a.is(Op::extract)) return extract(a[0], a.low_bit() + low_bit, width);
  if (a.is(Op::concat)) return extract_from_concat(a, low_bit, width);
  if (is_extension(a)) return extract_from_extension(a, low_bit, width);
  if (is_division(a.op()) && a.width() > word_width && low_bit + width <= word_width &&
      fits_word(a.op(), a[0]) && fits_word(a.op(), a[1])) {
    const Expr narrow = binary(a.op(), extract(a[0], 0, word_width), extract(a[1], 0, word_width));
    return extract(narrow, low_bit, width);
  }
  if (low_bit == 0 && narrows_well(a)) {
    return binary(a.op(), extract(a[0], 0, width), extract(a[1], 0, width));
  }
  return recognise_division(a, low_bit, width);
}

Rewritten rewrite_extension(Op op, Expr a, unsigned width) {
  if (width == a.width()) return a;
  if (a.is(op)) return a.pool().make(op, width, {a[0]});
  if (op == Op::sign_extend && a.significant_bits() < a.width()) return zero_extend(a, width);
  if (op == Op::zero_extend && a.is(Op::extract) && a.low_bit() == 0 &&
      a[0].significant_bits() <= a.width()) {  // The extract cut off only zeros.
    return width < a[0].width() ? extract(a[0], 0, width) : zero_extend(a[0], width);
  }
  return {};
}

Rewritten rewrite_concat(Expr high, Expr low) {
  const unsigned width = high.width() + low.width();
  if (high.is_constant(0)) return zero_extend(low, width);
  if (const auto whole = merge(high, low)) return whole;
  if (high.is(Op::zero_extend)) return zero_extend(concat(high[0], low), width);
  if (high.is(Op::concat) && (!low.is_constant() || high[1].is_constant())) {
    return concat(high[0], concat(high[1], low));
  }
  if (low.is(Op::concat)) {
    if (low[1].is_constant()) return concat(concat(high, low[0]), low[1]);
    if (const auto top = merge(high, low[0])) return concat(*top, low[1]);
  }
  return {};
}

}  // namespace braid::solvers::detail
