// The meaning of TCG's integer ops, on terms. It is inline so that tracer_handlers.cpp can have a
// copy for each common op.
#pragma once

#include <braid/emulator/bridge/tracing/tracer.h>
#include <braid/emulator/tracer/recorder.hpp>

namespace braid::runtime::tracer {

// TCG leaves longer shifts undefined. The host, like this, takes the count modulo the width.
inline Term shift_count(Term count) { return count & (count.width() - 1); }

inline Term rotate_left(Term a, Term count) {
  const Term within = shift_count(count);
  return shl(a, within) | lshr(a, a.literal(a.width()) - within);
}

// The bits of the double word `high`:`low` from bit `start`.
inline Term funnel(Term low, Term high, unsigned start) {
  if (start == 0) return low;
  const unsigned kept = low.width() - start;
  return deposit(extract(low, start, kept, low.width()), high, kept, start);
}

inline Term count_zeros(Op op, Term a, Term if_zero) {
  return is(if_zero, a.width()) ? unary(op, a) : ite(eq(a, 0), if_zero, unary(op, a));
}

inline Term swap_bytes(Term a, TraceOp op, Term result) {
  const Term swapped = unary(Op::swap_bytes, bits(a, 0, op.length));
  // Unless it extends the sign, the op may leave anything in the upper bits.
  return op.kind == trace_signed_bswap ? sign_extend(swapped, op.width)
                                       : deposit(result, swapped, 0, op.length);
}

// The op's comparison, without `op.negated`, which the caller can apply without another record.
inline Term relation(Recorder& recorder, TraceOp op, TraceOperand first, TraceOperand second) {
  const Term a = recorder.term(op.swapped ? second : first, op.operand_width);
  const Term b = recorder.term(op.swapped ? first : second, op.operand_width);
  // clang-format off
  switch (op.relation) {
    case trace_equal:          return eq(a, b);
    case trace_no_common_bits: return eq(a & b, 0);
    case trace_below:          return ult(a, b);
    default:                   return slt(a, b);
  }
  // clang-format on
}

// `cpu` holds any further operands. `result` is what the op has computed.
inline Term compute(Recorder& recorder, const TraceCpu& cpu, TraceOp op, TraceOperand first,
                    TraceOperand second, std::uint64_t result) {
  const auto at = [&](unsigned index) {
    return recorder.term(index == 0   ? first
                         : index == 1 ? second
                                      : cpu.operands[index],
                         op.operand_width);
  };
  const auto choose = [&](Term then, Term otherwise) {
    const Term holds = relation(recorder, op, first, second);
    return op.negated ? ite(holds, otherwise, then) : ite(holds, then, otherwise);
  };
  const Term real = recorder.terms().constant(result, op.width);
  if (op.kind == trace_setcond) return choose(real.literal(1), real.literal(0));
  if (op.kind == trace_negsetcond) return choose(real.literal(ones(64)), real.literal(0));
  if (op.kind == trace_movcond) return choose(at(2), at(3));

  const Term a = at(0);
  // clang-format off
  switch (op.kind) {
    case trace_add:             return a + at(1);
    case trace_sub:             return a - at(1);
    case trace_mul:             return a * at(1);
    case trace_neg:             return -a;
    case trace_mul_high:        return mul_high(a, at(1), false);
    case trace_signed_mul_high: return mul_high(a, at(1), true);
    case trace_add2_low:        return a + at(2);
    case trace_add2_high:       return at(1) + at(3) + zero_extend(ult(a + at(2), a), op.width);
    case trace_sub2_low:        return a - at(2);
    case trace_sub2_high:       return at(1) - at(3) - zero_extend(ult(a, at(2)), op.width);
    case trace_udiv2:           return divide(Op::udiv, at(1), a, at(2));
    case trace_urem2:           return divide(Op::urem, at(1), a, at(2));
    case trace_sdiv2:           return divide(Op::sdiv, at(1), a, at(2));
    case trace_srem2:           return divide(Op::srem, at(1), a, at(2));
    case trace_and:             return a & at(1);
    case trace_or:              return a | at(1);
    case trace_xor:             return a ^ at(1);
    case trace_not:             return ~a;
    case trace_andc:            return a & ~at(1);
    case trace_orc:             return a | ~at(1);
    case trace_eqv:             return ~(a ^ at(1));
    case trace_nand:            return ~(a & at(1));
    case trace_nor:             return ~(a | at(1));
    case trace_shl:             return shl(a, shift_count(at(1)));
    case trace_shr:             return lshr(a, shift_count(at(1)));
    case trace_sar:             return ashr(a, shift_count(at(1)));
    case trace_rotl:            return rotate_left(a, at(1));
    case trace_rotr:            return rotate_left(a, -at(1));
    case trace_extract:         return extract(a, op.low, op.length, op.width);
    case trace_sextract:        return sign_extract(a, op.low, op.length, op.width);
    case trace_extract2:        return funnel(a, at(1), op.low);
    case trace_deposit:         return deposit(a, at(1), op.low, op.length);
    case trace_bswap:
    case trace_signed_bswap:    return swap_bytes(a, op, real);
    case trace_clz:             return count_zeros(Op::leading_zeros, a, at(1));
    case trace_ctz:             return count_zeros(Op::trailing_zeros, a, at(1));
    case trace_ctpop:           return unary(Op::count_ones, a);
    default:                    break;
  }
  // clang-format on
  recorder.concretised("unknown TCG op");
  return real;
}

}  // namespace braid::runtime::tracer
