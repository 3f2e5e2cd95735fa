/* Decodes TCG's ops into TraceOps, which describe them to the tracer without QEMU's headers. */
#include "trace_gen.h"

#define BOTH(name)            \
  case INDEX_op_##name##_i32: \
  case INDEX_op_##name##_i64

struct TraceOp trace_decode_condition(TCGCond condition, const TCGTemp* operand) {
  struct TraceOp decoded = {.kind = trace_branch,
                            .width = trace_width(operand),
                            .operand_width = trace_width(operand),
                            .negated = condition & 1};
  if (is_tst_cond(condition)) {
    decoded.relation = trace_no_common_bits;
  } else if (condition == TCG_COND_EQ || condition == TCG_COND_NE) {
    decoded.relation = trace_equal;
  } else {
    /* What is left is a < b or a > b, or the negation of one. */
    decoded.relation = is_signed_cond(condition) ? trace_less : trace_below;
    decoded.swapped = tcg_signed_cond(condition & ~1U) == TCG_COND_GT;
  }
  return decoded;
}

static struct TraceOp plain(enum TraceKind kind) { return (struct TraceOp){.kind = (uint8_t)kind}; }

static struct TraceOp field(enum TraceKind kind, TCGArg low, TCGArg length) {
  return (struct TraceOp){.kind = (uint8_t)kind, .low = (uint8_t)low, .length = (uint8_t)length};
}

static struct TraceOp conditional(enum TraceKind kind, const TCGOp* op, TCGArg condition) {
  struct TraceOp decoded = trace_decode_condition((TCGCond)condition, arg_temp(op->args[1]));
  decoded.kind = (uint8_t)kind;
  return decoded;
}

static struct TraceOp byte_swap(const TCGOp* op, TCGArg length) {
  return field(op->args[2] & TCG_BSWAP_OS ? trace_signed_bswap : trace_bswap, 0, length);
}

static struct TraceOp without_widths(const TCGOp* op, bool second) {
  const TCGArg* args = op->args;
  /* clang-format off */
  switch (op->opc) {
    BOTH(add):        return plain(trace_add);
    BOTH(sub):        return plain(trace_sub);
    BOTH(mul):        return plain(trace_mul);
    BOTH(neg):        return plain(trace_neg);
    BOTH(muluh):      return plain(trace_mul_high);
    BOTH(mulsh):      return plain(trace_signed_mul_high);
    BOTH(mulu2):      return plain(second ? trace_mul_high : trace_mul);
    BOTH(muls2):      return plain(second ? trace_signed_mul_high : trace_mul);
    BOTH(add2):       return plain(second ? trace_add2_high : trace_add2_low);
    BOTH(sub2):       return plain(second ? trace_sub2_high : trace_sub2_low);
    BOTH(divu2):      return plain(second ? trace_urem2 : trace_udiv2);
    BOTH(div2):       return plain(second ? trace_srem2 : trace_sdiv2);
    BOTH(and):        return plain(trace_and);
    BOTH(or):         return plain(trace_or);
    BOTH(xor):        return plain(trace_xor);
    BOTH(not):        return plain(trace_not);
    BOTH(andc):       return plain(trace_andc);
    BOTH(orc):        return plain(trace_orc);
    BOTH(eqv):        return plain(trace_eqv);
    BOTH(nand):       return plain(trace_nand);
    BOTH(nor):        return plain(trace_nor);
    BOTH(shl):        return plain(trace_shl);
    BOTH(shr):        return plain(trace_shr);
    BOTH(sar):        return plain(trace_sar);
    BOTH(rotl):       return plain(trace_rotl);
    BOTH(rotr):       return plain(trace_rotr);
    BOTH(clz):        return plain(trace_clz);
    BOTH(ctz):        return plain(trace_ctz);
    BOTH(ctpop):      return plain(trace_ctpop);
    BOTH(ext8u):      return field(trace_extract, 0, 8);
    BOTH(ext16u):     return field(trace_extract, 0, 16);
    BOTH(ext8s):      return field(trace_sextract, 0, 8);
    BOTH(ext16s):     return field(trace_sextract, 0, 16);
    BOTH(extract):    return field(trace_extract, args[2], args[3]);
    BOTH(sextract):   return field(trace_sextract, args[2], args[3]);
    BOTH(extract2):   return field(trace_extract2, args[3], 0);
    BOTH(deposit):    return field(trace_deposit, args[3], args[4]);
    BOTH(bswap16):    return byte_swap(op, 16);
    BOTH(bswap32):    return byte_swap(op, 32);
    BOTH(setcond):    return conditional(trace_setcond, op, args[3]);
    BOTH(negsetcond): return conditional(trace_negsetcond, op, args[3]);
    BOTH(movcond):    return conditional(trace_movcond, op, args[5]);
    case INDEX_op_bswap64_i64:   return byte_swap(op, 64);
    case INDEX_op_ext32u_i64:
    case INDEX_op_extu_i32_i64:
    case INDEX_op_extrl_i64_i32: return field(trace_extract, 0, 32);
    case INDEX_op_extrh_i64_i32: return field(trace_extract, 32, 32);
    case INDEX_op_ext32s_i64:
    case INDEX_op_ext_i32_i64:   return field(trace_sextract, 0, 32);
    default:                     return plain(trace_unknown);
  }
  /* clang-format on */
}

struct TraceOp trace_decode_computation(const TCGOp* op, unsigned position) {
  struct TraceOp decoded = without_widths(op, position == 1);
  decoded.width = trace_width(arg_temp(op->args[position]));
  decoded.operand_width = trace_width(arg_temp(op->args[tcg_op_defs[op->opc].nb_oargs]));
  return decoded;
}

static struct TraceOp access_of(const TCGOp* op, uint8_t length, bool sign_extends) {
  return (struct TraceOp){.width = trace_width(arg_temp(op->args[0])),
                          .operand_width = 64,
                          .length = length,
                          .sign_extends = sign_extends};
}

static struct TraceOp state_access(const TCGOp* op) {
  /* clang-format off */
  switch (op->opc) {
    BOTH(ld8u):
    BOTH(st8):               return access_of(op, 8, false);
    BOTH(ld8s):              return access_of(op, 8, true);
    BOTH(ld16u):
    BOTH(st16):              return access_of(op, 16, false);
    BOTH(ld16s):             return access_of(op, 16, true);
    case INDEX_op_ld_i32:
    case INDEX_op_st_i32:
    case INDEX_op_ld32u_i64:
    case INDEX_op_st32_i64:  return access_of(op, 32, false);
    case INDEX_op_ld32s_i64: return access_of(op, 32, true);
    case INDEX_op_ld_i64:
    case INDEX_op_st_i64:    return access_of(op, 64, false);
    default:                 return (struct TraceOp){0};
  }
  /* clang-format on */
}

static struct TraceOp guest_access(const TCGOp* op) {
  const MemOp memop = get_memop((MemOpIdx)op->args[results_of(op) + operands_of(op)]);
  struct TraceOp access = access_of(op, (uint8_t)MIN(8 * memop_size(memop), 64), memop & MO_SIGN);
  access.operand_width = trace_width(operand(op, operands_of(op) - 1));
  access.swapped = (memop & MO_BSWAP) != 0;
  return access;
}

struct TraceOp trace_decode_access(const TCGOp* op) {
  struct TraceOp access = is_guest_access(op) ? guest_access(op) : state_access(op);
  access.kind = results_of(op) > 0 ? trace_load : trace_store;
  return access;
}
