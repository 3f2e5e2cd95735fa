#include <braid/executors/qemu/runtime/tracer/term.hpp>

#include <utility>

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

// The operand that a field of `node` is a copy of, and where the field is there. 0 if there is
// none.
std::pair<NodeId, unsigned> origin_of(const trace::Node& node, unsigned low, unsigned length) {
  const bool extends = node.op == Op::extract || node.op == Op::sign_extract;
  if (extends && low + length <= node.length) return {node.a, low + node.low};
  if (node.op != Op::deposit) return {};
  const unsigned end = unsigned{node.low} + node.length;
  if (low >= node.low && low + length <= end) return {node.b, low - node.low};
  if (low + length <= node.low || low >= end) return {node.a, low};
  return {};
}

}  // namespace

Term add_constant(Term a, std::uint64_t number) {
  const Term sum = a.literal(a.value + number);
  if (!a.symbolic()) return sum;
  TermPool& pool = a.pool();
  const Term base = pool[pool.base_of(a.id())];
  const std::uint64_t total = (sum.value - base.value) & ones(a.width());
  if (total == 0) return base;
  return pool.append(Op::add_constant, a.width(), 0, 0, base.id(),
                     static_cast<std::uint32_t>(total), static_cast<std::uint32_t>(total >> 32),
                     sum.value);
}

Term ite(Term condition, Term then, Term otherwise) {
  const Term chosen = condition.value != 0 ? then : otherwise;
  const bool same = then.id() == otherwise.id() && then.value == otherwise.value;
  if (!condition.symbolic() || same) return chosen;
  return ternary(Op::ite, condition, then, otherwise, chosen.concretised());
}

// Registers are written and read in parts all the time. Looking through that here keeps a concrete
// part concrete, and spares a record for each part that is read back as it was written.
Term extract(Term a, unsigned low, unsigned length, unsigned width) {
  TermPool& pool = a.pool();
  const Term result = pool.constant(a.value >> low & ones(length), width);
  while (a.symbolic()) {
    const trace::Node& node = pool.node(a.id());
    if (node.op == Op::constant) break;
    const bool zero_extended = node.op == Op::extract || node.op == Op::input;
    const unsigned live = zero_extended ? node.length : a.width();
    if (low >= live) break;
    if (low == 0 && length >= live && width == a.width()) return a;

    const auto [source, source_low] = origin_of(node, low, length);
    if (source == 0 || source >= a.id()) return field_node(Op::extract, a, low, length, result);
    a = pool[source];
    low = source_low;
  }
  return result;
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

  // On magnitudes, so that nothing overflows.
  const __uint128_t a = high_negative ? -dividend : dividend;
  const std::uint64_t b = divisor_negative ? -divisor.value & ones(divisor.width()) : divisor.value;
  const bool is_quotient = op == Op::udiv || op == Op::sdiv;
  const auto magnitude = static_cast<std::uint64_t>(b == 0 ? 0 : is_quotient ? a / b : a % b);
  const bool negative = high_negative != (is_quotient && divisor_negative);
  return ternary(op, high, low, divisor, low.literal(negative ? -magnitude : magnitude));
}

Term unary(Op op, Term a) {
  const auto value = [&]() -> std::uint64_t {
    if (op == Op::swap_bytes) return __builtin_bswap64(a.value) >> (64 - a.width());
    if (op == Op::count_ones) return static_cast<unsigned>(std::popcount(a.value));
    if (op == Op::leading_zeros) return a.width() - static_cast<unsigned>(std::bit_width(a.value));
    return a.value == 0 ? a.width() : static_cast<unsigned>(std::countr_zero(a.value));
  }();
  return a.symbolic() ? field_node(op, a, 0, 0, a.literal(value)) : a.literal(value);
}

}  // namespace braid::runtime::tracer
