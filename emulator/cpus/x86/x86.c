/* Comparisons on x86-64 and i386.
 *
 * QEMU computes flags lazily: cc_op names the last operation that set them, cc_dst holds its result
 * and cc_src an operand. So at the instruction that consumes a comparison, both operands can still
 * be had, even if it was made in another block. */
#include <braid/emulator/bridge/qemu_headers.h>
#include <braid/emulator/bridge/tracing/tracer.h>
#include <braid/emulator/native/native.h>

/* The condition in a Jcc, SETcc or CMOVcc opcode. Its lowest bit, which negates it, is left out. */
enum Condition { overflow, below, zero, below_or_equal, sign, parity, less, less_or_equal };

static bool condition_holds(enum Condition condition, uint32_t flags) {
  const bool is_less = !(flags & CC_S) != !(flags & CC_O);
  switch (condition) {
    case below:
      return flags & CC_C;
    case below_or_equal:
      return flags & (CC_C | CC_Z);
    case sign:
      return flags & CC_S;
    case less:
      return is_less;
    case less_or_equal:
      return is_less || (flags & CC_Z);
    default:
      return flags & CC_Z;
  }
}

/* The same after `left - right`, without the cost of computing every flag. */
static bool holds_between(enum Condition condition, uint64_t left, uint64_t right, unsigned width) {
  left <<= 64 - 8 * width;
  right <<= 64 - 8 * width;
  const unsigned true_ones =
      (left < right) << below | (left == right) << zero | (left <= right) << below_or_equal |
      ((int64_t)(left - right) < 0) << sign | ((int64_t)left < (int64_t)right) << less |
      ((int64_t)left <= (int64_t)right) << less_or_equal;
  return true_ones >> condition & 1;
}

void bridge_log_condition(uint64_t site, unsigned opcode, bool holds, unsigned width,
                          uint64_t result, const uint64_t* subtrahend) {
  const enum Condition condition = opcode >> 1;
  const bool on_carry = condition == below || condition == below_or_equal;
  if (condition == overflow || condition == parity || (on_carry && subtrahend == NULL)) return;

  /* The sign of a difference says nothing of its operands' order. */
  const uint64_t right = subtrahend != NULL && condition != sign ? *subtrahend : 0;
  const enum BridgeRelation relation = condition == zero ? bridge_equality
                                       : on_carry        ? bridge_unsigned_order
                                                         : bridge_signed_order;
  runtime_compared(site, result + right, right, width, relation, holds);
}

static void log_condition(CPUX86State* env, uint64_t site, uint32_t opcode) {
  const CCOp operation = (CCOp)env->cc_op;
  if (operation < CC_OP_FIRST_BWLQ || operation > CC_OP_LAST_BWLQ) return;
  const enum Condition condition = opcode >> 1;
  const bool subtraction = operation >= CC_OP_SUBB && operation <= CC_OP_SUBQ;
  const uint64_t right = subtraction ? env->cc_src : 0;
  const unsigned width = 1U << cc_op_size(operation);
  const bool holds = subtraction || (operation >= CC_OP_LOGICB && operation <= CC_OP_LOGICQ)
                         ? holds_between(condition, env->cc_dst + right, right, width)
                         : condition_holds(condition, cpu_cc_compute_all(env));
  bridge_log_condition(site, opcode, holds != (opcode & 1), width, env->cc_dst,
                       subtraction ? &right : NULL);
}
BRIDGE_HELPER(log_condition, TCG_CALL_NO_WG,
              dh_typemask(env, 1) | dh_typemask(i64, 2) | dh_typemask(i32, 3));

static bool watching(void) { return tcg_ctx->gen_tb->cflags & CF_BRAID_WATCH; }

bool braid_gen_wants_condition(uint64_t pc) {
  return watching() && runtime_covered_location(pc) != 0;
}

void braid_gen_condition(uint64_t pc, int condition) {
  if (condition >> 1 == overflow || condition >> 1 == parity) return;
  const uint64_t site = runtime_covered_location(pc);
  TCGLabel* skip = bridge_gen_unless_site_watched(site);
  tcg_gen_call3(log_condition, &log_condition_info, NULL, tcgv_ptr_temp(tcg_env),
                tcgv_i64_temp(tcg_constant_i64((int64_t)site)),
                tcgv_i32_temp(tcg_constant_i32(condition)));
  gen_set_label(skip);
}

size_t bridge_stack_pointer_offset(void) { return offsetof(CPUX86State, regs[R_ESP]); }

size_t bridge_vector_state_offset(void) { return offsetof(CPUX86State, xmm_regs); }

size_t bridge_vector_state_size(void) { return CPU_NB_REGS * sizeof(ZMMReg); }
