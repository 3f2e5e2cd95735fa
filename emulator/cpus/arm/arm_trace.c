/* Code for the tracer's translations on ARM and AArch64. It computes what QEMU's own would, in a
 * form that makes simpler expressions. */
#include <braid/emulator/bridge/tracing/trace_gen.h>

#include "arm.h"

/* NOLINTNEXTLINE(readability-identifier-naming): the names are QEMU's. */
extern TCGv_i32 cpu_NF, cpu_ZF, cpu_CF, cpu_VF;

/* The last subtraction that set the flags. A condition on them becomes a comparison of its
 * operands: a solver can use `a < b` directly, but not the sign of the flags' formula. */
static struct {
  struct BridgePosition position; /* Zero if something else has set the flags. */
  const TCGOp* start;
  bool conditional;
  bool wide;
  bool borrows; /* If so, Z reflects only the upper half. */
  TCGv_i64 left, right;
  TCGv_i32 skipped; /* Null unless the instruction is CCMP. */
  unsigned flags_if_skipped;
} subtraction;

static struct BridgePosition last_condition;

static bool is_symbolic(void) { return tcg_ctx->gen_tb->cflags & CF_BRAID_SYMBOLIC; }

static bool is_here(struct BridgePosition position) {
  return position.block == bridge_position.block && position.pc == bridge_position.pc;
}

static bool may_set_flags(TCGOp* op) {
  if (op->opc == INDEX_op_call && !(tcg_call_flags(op) & TCG_CALL_NO_WG)) return true;
  for (unsigned index = 0; index < results_of(op); ++index) {
    const TCGv_i32 written = temp_tcgv_i32(result(op, index));
    if (written == cpu_NF || written == cpu_ZF || written == cpu_CF || written == cpu_VF) {
      return true;
    }
  }
  return false;
}

static bool flags_are_of_subtraction(void) {
  if (subtraction.position.block != bridge_position.block || subtraction.conditional) return false;
  bool past_it = false;
  for (TCGOp* op = QTAILQ_NEXT(subtraction.start, link); op != NULL; op = QTAILQ_NEXT(op, link)) {
    past_it = past_it || op->opc == INDEX_op_insn_start;
    if (past_it && may_set_flags(op)) return false;
  }
  return true;
}

static TCGv_i64 copy_of(void* value) {
  TCGv_i64 copy = tcg_temp_new_i64();
  if (trace_width(tcgv_i32_temp(value)) == 64) {
    tcg_gen_mov_i64(copy, value);
  } else {
    tcg_gen_extu_i32_i64(copy, value);
  }
  return copy;
}

static TCGv_i32 low_half(TCGv_i64 value) {
  TCGv_i32 half = tcg_temp_new_i32();
  tcg_gen_extrl_i64_i32(half, value);
  return half;
}

void arm_trace_flags(enum BraidArmFlags source, bool wide, void* left, void* right) {
  if (!is_symbolic()) return;
  const bool borrows =
      source == braid_arm_borrow && flags_are_of_subtraction() && !subtraction.borrows;
  if (borrows) {
    tcg_gen_concat32_i64(subtraction.left, subtraction.left, copy_of(left));
    tcg_gen_concat32_i64(subtraction.right, subtraction.right, copy_of(right));
  } else if (source == braid_arm_subtract) {
    subtraction.left = copy_of(left);
    subtraction.right = copy_of(right);
  } else {
    subtraction.position = (struct BridgePosition){0};
    return;
  }
  subtraction.position = bridge_position;
  subtraction.start = tcg_last_op();
  subtraction.conditional = is_here(last_condition);
  subtraction.wide = wide || borrows;
  subtraction.borrows = borrows;
  subtraction.skipped = NULL;
}

void arm_trace_chained(TCGv_i32 skipped, unsigned flags_if_skipped) {
  if (!is_here(subtraction.position)) return;
  subtraction.conditional = false;
  subtraction.skipped = skipped;
  subtraction.flags_if_skipped = flags_if_skipped;
}

TCGv_i32 arm_trace_condition(unsigned code) {
  static const TCGCond comparisons[always + 1] = {[equal] = TCG_COND_EQ,
                                                  [carry] = TCG_COND_GEU,
                                                  [higher] = TCG_COND_GTU,
                                                  [at_least] = TCG_COND_GE,
                                                  [greater] = TCG_COND_GT};
  last_condition = bridge_position;
  const enum Condition condition = code >> 1;
  if (comparisons[condition] == TCG_COND_NEVER || !flags_are_of_subtraction()) return NULL;
  if (subtraction.borrows && condition != carry && condition != at_least) return NULL;

  const TCGCond test = code & 1 ? tcg_invert_cond(comparisons[condition]) : comparisons[condition];
  TCGv_i32 holds = tcg_temp_new_i32();
  if (subtraction.wide) {
    TCGv_i64 wide = tcg_temp_new_i64();
    tcg_gen_setcond_i64(test, wide, subtraction.left, subtraction.right);
    tcg_gen_extrl_i64_i32(holds, wide);
  } else {
    tcg_gen_setcond_i32(test, holds, low_half(subtraction.left), low_half(subtraction.right));
  }
  if (subtraction.skipped != NULL) {
    const bool if_skipped = arm_condition_holds(code, subtraction.flags_if_skipped);
    tcg_gen_movcond_i32(TCG_COND_NE, holds, subtraction.skipped, tcg_constant_i32(0),
                        tcg_constant_i32(if_skipped), holds);
  }
  return holds;
}

/* AArch64 ignores a pointer's top byte. Masking it would hide from the tracer that an address is a
 * base plus an offset. So the tag is made concrete, by a store and a load, and is subtracted. */
bool braid_gen_arm_untag(void* address, void* pointer) {
  if (!is_symbolic()) return false;
  TCGv_i64 tag = tcg_temp_new_i64();
  tcg_gen_st_i64(pointer, tcg_env, TRACE_FIELD(tagged_pointer));
  tcg_gen_ld8u_i64(tag, tcg_env, TRACE_FIELD(tagged_pointer) + 7);
  tcg_gen_shli_i64(tag, tag, 56);
  tcg_gen_sub_i64(address, pointer, tag);
  return true;
}
