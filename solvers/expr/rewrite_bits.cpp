// Rewrites of shifts and bitwise operators. Most turn arithmetic on bits into plain layout, so
// that `b0 | b1 << 8` and a byte swap are seen as the fields that they are.
#include <algorithm>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/expr/rewrite.hpp>

namespace braid::solvers::detail {
namespace {

// A 64-bit byte swap has this many pieces. Cutting a value into more would only obscure it.
constexpr unsigned max_pieces = 8;

unsigned count_runs(Value mask, unsigned width) {
  const Value edges = (mask ^ (mask >> 1)) & ones(width - 1);
  return 1 + static_cast<unsigned>(std::popcount(static_cast<std::uint64_t>(edges)) +
                                   std::popcount(static_cast<std::uint64_t>(edges >> 64)));
}

// The bits of `a` where `mask` is set, and those of `b` elsewhere.
Expr splice(Value mask, Expr a, Expr b) {
  Rewritten result;
  for (unsigned low = 0; low < a.width();) {
    const Value rest = mask >> low;
    const bool from_a = (rest & 1) != 0;
    const unsigned length = std::min(trailing_zeros(from_a ? ~rest : rest), a.width() - low);
    const Expr piece = extract(from_a ? a : b, low, length);
    result = result ? concat(piece, *result) : piece;
    low += length;
  }
  return *result;
}

Rewritten rewrite_mask(Expr a, Value mask) {
  const Value live = live_mask(a);
  if ((live & ~mask) == 0) return a;
  if ((live & mask) == 0) return a.literal(0);
  const bool one_field = is_power_of_two((mask >> trailing_zeros(mask)) + 1);
  const bool has_parts = (a.is(Op::zero_extend) ? a[0] : a).is(Op::concat);
  const bool falls_apart = has_parts && count_runs(mask, a.width()) <= max_pieces;
  if (one_field || falls_apart) return splice(mask, a, a.literal(0));
  return {};
}

Rewritten rewrite_with_constant(Op op, Expr a, Expr b) {
  if (a.is_with_constant(op)) return binary(op, a[0], binary(op, a[1], b));
  if (op == Op::bit_and) {
    if (a.is_with_constant(Op::bit_or) && (a[1].value() & b.value()) == 0) return a[0] & b;
    return rewrite_mask(a, b.value());
  }
  if (b.value() == 0) return a;
  if (b.value() == ones(b.width())) return op == Op::bit_or ? b : ~a;
  return {};
}

}  // namespace

Rewritten join_disjoint(Expr a, Expr b) {
  const Value from_a = live_mask(a);
  if ((from_a & live_mask(b)) != 0 || count_runs(from_a, a.width()) > max_pieces) return {};
  return splice(from_a, a, b);
}

Rewritten rewrite_bitwise(Op op, Expr a, Expr b) {
  if (b.is_constant()) return rewrite_with_constant(op, a, b);
  if (a == b) return op == Op::bit_xor ? a.literal(0) : a;
  if ((a.is(Op::bit_not) && a[0] == b) || (b.is(Op::bit_not) && b[0] == a)) {
    return a.literal(op == Op::bit_and ? 0 : ones(a.width()));
  }
  if (a.is(Op::zero_extend) && b.is(Op::zero_extend) && a[0].width() == b[0].width()) {
    return zero_extend(binary(op, a[0], b[0]), a.width());
  }
  return op == Op::bit_and ? std::nullopt : join_disjoint(a, b);
}

Rewritten rewrite_shift(Op op, Expr a, Expr b) {
  if (!b.is_constant()) return {};
  const unsigned width = a.width();
  const auto count =
      static_cast<unsigned>(std::min<Value>(b.value(), op == Op::ashr ? width - 1 : width));
  if (count == 0) return a;
  if (count == width) return a.literal(0);
  if (op == Op::shl) return concat(extract(a, 0, width - count), a.pool().constant(0, count));
  const Expr kept = extract(a, count, width - count);
  return op == Op::lshr ? zero_extend(kept, width) : sign_extend(kept, width);
}

}  // namespace braid::solvers::detail
