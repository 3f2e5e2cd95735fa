#include <braid/emulator/tracer/term.hpp>

namespace braid::runtime::tracer {
namespace {

Term field_node(Op op, Term a, unsigned low, unsigned length, Term result) {
  return a.pool().append(op, result.width(), low, length, a.id(), 0, 0, result.value);
}

Term ternary(Op op, Term a, Term b, Term c, Term result) {
  if ((a.id() | b.id() | c.id()) == 0) return result;
  TermPool& pool = a.pool();
  return pool.append(op, result.width(), 0, 0, pool.id_of(a), pool.id_of(b), pool.id_of(c),
                     result.value);
}

}  // namespace

Term ite(Term condition, Term then, Term otherwise) {
  const Term chosen = condition.value != 0 ? then : otherwise;
  const bool same = then.id() == otherwise.id() && then.value == otherwise.value;
  if (!condition.symbolic() || same) return chosen;
  return ternary(Op::ite, condition, then, otherwise, chosen.concretised());
}

Term sign_extract(Term a, unsigned low, unsigned length, unsigned width) {
  if (length == width) return bits(a, low, length);
  const Term result =
      a.pool().constant(static_cast<std::uint64_t>(to_signed(a.value >> low, length)), width);
  return a.symbolic() ? field_node(Op::sign_extract, a, low, length, result) : result;
}

Term deposit(Term a, Term field, unsigned low, unsigned length) {
  const std::uint64_t mask = ones(length) << low;
  const Term result = a.literal((a.value & ~mask) | (field.value << low & mask));
  if ((a.id() | field.id()) == 0) return result;
  if (low == 0 && (length == a.width() || (!a.symbolic() && (a.value & ~mask) == 0))) {
    return extract(field, 0, length, a.width());
  }
  TermPool& pool = a.pool();
  return pool.append(Op::deposit, a.width(), low, length, pool.id_of(a), pool.id_of(field), 0,
                     result.value);
}

Term mul_high(Term a, Term b, bool is_signed) {
  const auto wide = [&](Term x) {
    return is_signed ? static_cast<__uint128_t>(to_signed(x.value, x.width())) : x.value;
  };
  return binary(is_signed ? Op::signed_mul_high : Op::mul_high, a, b,
                static_cast<std::uint64_t>(wide(a) * wide(b) >> a.width()));
}

Term divide(Op op, Term high, Term low, Term divisor) {
  const bool is_signed = op == Op::sdiv || op == Op::srem;
  const bool high_negative = is_signed && to_signed(high.value, high.width()) < 0;
  const bool divisor_negative = is_signed && to_signed(divisor.value, divisor.width()) < 0;
  const __uint128_t top =
      high_negative ? static_cast<__uint128_t>(to_signed(high.value, high.width())) : high.value;
  const __uint128_t dividend = top << low.width() | low.value;

  // Dividing magnitudes avoids overflow.
  const __uint128_t a = high_negative ? -dividend : dividend;
  const std::uint64_t b = divisor_negative ? -divisor.value & ones(divisor.width()) : divisor.value;
  const bool is_quotient = op == Op::udiv || op == Op::sdiv;
  const auto magnitude = static_cast<std::uint64_t>(b == 0 ? 0 : is_quotient ? a / b : a % b);
  const bool negative = high_negative != (is_quotient && divisor_negative);
  return ternary(op, high, low, divisor, low.literal(negative ? -magnitude : magnitude));
}

Term unary(Op op, Term a) {
  // A big-endian CPU swaps a word when it loads it, and again when it stores it.
  if (op == Op::swap_bytes && a.symbolic()) {
    const trace::Node& node = a.pool().node(a.id());
    if (node.op == Op::swap_bytes) return a.pool()[node.a];
  }
  const auto value = [&]() -> std::uint64_t {
    if (op == Op::swap_bytes) return __builtin_bswap64(a.value) >> (64 - a.width());
    if (op == Op::count_ones) return static_cast<unsigned>(std::popcount(a.value));
    if (op == Op::leading_zeros) return a.width() - static_cast<unsigned>(std::bit_width(a.value));
    return a.value == 0 ? a.width() : static_cast<unsigned>(std::countr_zero(a.value));
  }();
  return a.symbolic() ? field_node(op, a, 0, 0, a.literal(value)) : a.literal(value);
}

}  // namespace braid::runtime::tracer
