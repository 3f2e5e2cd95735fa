/* Jumps and comparisons on ARM, Thumb and AArch64.
 *
 * QEMU computes the flags at once, and their operands are gone by the time that an instruction
 * consumes them. So translations that log comparisons keep those operands in the CPU's state. */
#include "arm.h"

#include <braid/emulator/bridge/tracing/tracer.h>

/* What last set the flags in a covered module. */
struct Operands {
  uint64_t left;
  uint64_t right;
  uint32_t high_left; /* The upper halves, if a subtraction with borrow followed. */
  uint32_t high_right;
  uint8_t source;
  bool wide;
};

/* The operands are stored in the iWMMXt registers, which the emulated CPUs do not have. */
QEMU_BUILD_BUG_ON(sizeof(struct Operands) > sizeof_field(CPUARMState, iwmmxt.regs));
#define OPERAND(field) \
  ((intptr_t)(offsetof(CPUARMState, iwmmxt.regs) + offsetof(struct Operands, field)))

static bool is_negative(const CPUARMState* env) { return (int32_t)env->NF < 0; }

bool arm_condition_holds(unsigned code, unsigned flags) {
  const bool n = flags & 8, z = flags & 4, c = flags & 2, v = flags & 1;
  const bool holds[] = {z, c, n, v, c && !z, n == v, n == v && !z};
  return holds[code >> 1] != (code & 1);
}

static unsigned flags_of(const CPUARMState* env) {
  return env->NF >> 31 << 3 | (unsigned)(env->ZF == 0) << 2 | env->CF << 1 | env->VF >> 31;
}

/* Returns the saved operands, rewritten as those of an equivalent subtraction. */
static struct Operands last_operands(const CPUARMState* env) {
  struct Operands last;
  memcpy(&last, env->iwmmxt.regs, sizeof last);
  if (last.source == braid_arm_logic) last.right = 0;
  if (last.source == braid_arm_add) last.right = -last.right;
  if (last.source == braid_arm_borrow) {
    last.left = deposit64(last.left, 32, 32, last.high_left);
    last.right = deposit64(last.right, 32, 32, last.high_right);
    last.wide = true;
  }
  return last;
}

/* Whether the saved operands agree with the flags, which uncovered code may have set since. */
static bool explains_flags(struct Operands last, const CPUARMState* env) {
  const int64_t difference = sextract64(last.left - last.right, 0, last.wide ? 64 : 32);
  return (difference < 0) == is_negative(env) &&
         (last.source == braid_arm_borrow || (difference == 0) == (env->ZF == 0));
}

static void log_condition(CPUARMState* env, uint64_t site, uint32_t code) {
  const enum Condition condition = code >> 1;
  const bool holds = arm_condition_holds(code, flags_of(env));
  const struct Operands last = last_operands(env);
  const unsigned width = last.wide ? 8 : 4;
  if (last.source > braid_arm_borrow || !explains_flags(last, env)) return;

  const bool on_carry = condition == carry || condition == higher;
  const bool on_zero = condition == equal || condition == higher || condition == greater;
  if (last.source == braid_arm_logic && on_carry) return;
  if (last.source == braid_arm_borrow && on_zero) return;
  /* The sign of a difference says nothing of its operands' order. */
  const uint64_t taken = condition == minus ? last.right : 0;
  runtime_compared(site, last.left - taken, last.right - taken, width,
                   condition == equal ? bridge_equality
                   : on_carry         ? bridge_unsigned_order
                                      : bridge_signed_order,
                   holds);
}
BRIDGE_HELPER(log_condition, TCG_CALL_NO_WG,
              dh_typemask(env, 1) | dh_typemask(i64, 2) | dh_typemask(i32, 3));

static void log_test(uint64_t site, uint64_t value, uint64_t mask, uint32_t if_set) {
  const unsigned width = mask > UINT32_MAX ? 8 : 4;
  const bool of_sign = mask == 1ULL << (8 * width - 1);
  runtime_compared(site, of_sign ? value : value & mask, 0, width,
                   of_sign ? bridge_signed_order : bridge_equality,
                   ((value & mask) != 0) == if_set);
}
BRIDGE_HELPER(log_test, TCG_CALL_NO_WG,
              dh_typemask(i64, 1) | dh_typemask(i64, 2) | dh_typemask(i64, 3) |
                  dh_typemask(i32, 4));

/* Code generation. */

/* Consecutive instructions that depend on one condition are logged as one comparison. */
static struct {
  uint64_t block;
  enum Condition condition;
} last_logged;

static void gen_set_source(unsigned source) {
  tcg_gen_st8_i32(tcg_constant_i32((int32_t)source), tcg_env, OPERAND(source));
}

void braid_gen_arm_flags(enum BraidArmFlags source, bool wide, void* left, void* right) {
  arm_trace_flags(source, wide, left, right);
  if (bridge_watched_site() == 0) return;
  last_logged.condition = always;
  gen_set_source(source);
  if (source == braid_arm_float) return bridge_gen_log_floats(left, right);
  if (source == braid_arm_borrow) {
    tcg_gen_st_i32(left, tcg_env, OPERAND(high_left));
    tcg_gen_st_i32(right, tcg_env, OPERAND(high_right));
    return;
  }
  tcg_gen_st8_i32(tcg_constant_i32(wide), tcg_env, OPERAND(wide));
  tcg_gen_st_i64(bridge_gen_widened(left), tcg_env, OPERAND(left));
  tcg_gen_st_i64(bridge_gen_widened(right), tcg_env, OPERAND(right));
}

/* CCMP is the && of two comparisons without a branch. It gets the edge that a branch would have. */
void braid_gen_arm_chained(void* skipped, unsigned flags_if_skipped) {
  arm_trace_chained(skipped, flags_if_skipped);
  const uint64_t pc = bridge_position.pc;
  if (runtime_covered_location(pc) == 0) return;
  TCGLabel* if_skipped = gen_new_label();
  tcg_gen_brcondi_i32(TCG_COND_NE, skipped, 0, if_skipped);
  braid_gen_edge(pc, pc);
  if (bridge_watched_site() == 0) return gen_set_label(if_skipped);

  TCGLabel* done = gen_new_label();
  tcg_gen_br(done);
  gen_set_label(if_skipped);
  gen_set_source(UINT8_MAX);
  gen_set_label(done);
}

static void gen_log_condition(int code) {
  const uint64_t site = bridge_watched_site();
  const enum Condition condition = (enum Condition)(code >> 1);
  if (site == 0 || condition == overflow || condition == always) return;
  if (last_logged.block == bridge_position.block && last_logged.condition == condition) return;
  last_logged = (typeof(last_logged)){bridge_position.block, condition};
  TCGLabel* skip = bridge_gen_unless_site_watched(site);
  /* In 32-bit code QEMU passes the condition for skipping the instruction, so it is negated. */
  tcg_gen_call3(log_condition, &log_condition_info, NULL, tcgv_ptr_temp(tcg_env),
                tcgv_i64_temp(tcg_constant_i64((int64_t)site)),
                tcgv_i32_temp(tcg_constant_i32(code ^ (TARGET_LONG_BITS == 32))));
  gen_set_label(skip);
}

void* braid_gen_arm_condition(int condition) {
  gen_log_condition(condition);
  return arm_trace_condition((unsigned)condition);
}

void braid_gen_arm_test(void* value, uint64_t mask, bool if_set) {
  const uint64_t site = bridge_watched_site();
  if (site == 0) return;
  tcg_gen_call4(log_test, &log_test_info, NULL, tcgv_i64_temp(tcg_constant_i64((int64_t)site)),
                tcgv_i64_temp(bridge_gen_widened(value)),
                tcgv_i64_temp(tcg_constant_i64((int64_t)mask)),
                tcgv_i32_temp(tcg_constant_i32(if_set)));
}

/* 32-bit code has no return instruction, so a jump through lr or from the stack counts as one. */
static bool is_return(uint32_t instruction, bool thumb) {
  if (TARGET_LONG_BITS == 64) return (instruction & 0xfffffc1f) == 0xd65f0000;
  if (thumb) {
    return instruction == 0x4770 ||                  /* bx lr */
           instruction == 0x46f7 ||                  /* mov pc, lr */
           instruction >> 8 == 0xbd ||               /* pop {..., pc} */
           instruction >> 8 == 0xf85dfb ||           /* ldr pc, [sp], #n */
           (instruction & 0xfe500000) == 0xe8100000; /* ldm */
  }
  instruction &= 0x0fffffff;
  return instruction == 0x012fff1e || instruction == 0x01a0f00e || instruction >> 12 == 0x049df ||
         (instruction & 0x0e100000) == 0x08100000;
}

void braid_gen_arm_jump(uint32_t instruction, bool thumb, void* target) {
  const bool returns = is_return(instruction, thumb);
  if (!returns) braid_gen_call(bridge_position.pc, true);
  braid_gen_indirect_jump(bridge_position.pc, target, returns);
}

size_t bridge_stack_pointer_offset(void) {
  return TARGET_LONG_BITS == 64 ? offsetof(CPUARMState, xregs[31])
                                : offsetof(CPUARMState, regs[13]);
}

size_t bridge_vector_state_offset(void) { return offsetof(CPUARMState, vfp.zregs); }

size_t bridge_vector_state_size(void) { return sizeof_field(CPUARMState, vfp.zregs); }
