/* Calls and comparisons on MIPS32 and MIPS16.
 *
 * MIPS has no flags: a branch or a set compares two registers, and is logged as it stands. But
 * compilers also test for equality by an XOR and then a test for zero, often in the next block. So
 * translations that log comparisons keep the operands of each register's last XOR. */
#include <braid/emulator/bridge/tracing/trace_gen.h>

extern TCGv cpu_gpr[32];

/* The encodings of instructions, without their operands. */
enum Opcode {
  op_movz = 0x0a,
  op_movn = 0x0b,
  op_or = 0x25,
  op_xor = 0x26,
  op_slt = 0x2a,
  op_sltu = 0x2b,
  op_bltz = 0x04000000,
  op_bgez = 0x04010000,
  op_bltzl = 0x04020000,
  op_bgezl = 0x04030000,
  op_beq = 0x10000000,
  op_bne = 0x14000000,
  op_blez = 0x18000000,
  op_bgtz = 0x1c000000,
  op_slti = 0x28000000,
  op_sltiu = 0x2c000000,
  op_xori = 0x38000000,
  op_beql = 0x50000000,
  op_bnel = 0x54000000,
  op_blezl = 0x58000000,
  op_bgtzl = 0x5c000000,
};

/* The operands of XORs are kept in two sets of shadow registers, which only a kernel can use. */
#define XOR_OPERAND(side, number) \
  (offsetof(CPUMIPSState, tcs[side].gpr) + (size_t)(number) * sizeof(target_ulong))

static void log_condition(uint64_t site, uint32_t left, uint32_t right, uint32_t condition) {
  const bool is_equality = condition == TCG_COND_EQ || condition == TCG_COND_NE;
  const bool is_signed = is_signed_cond(condition);
  const bool less = is_signed ? (int32_t)left < (int32_t)right : left < right;
  /* The lowest bit of a condition negates it. */
  const bool holds = is_equality                        ? left == right
                     : (condition & ~1U) == TCG_COND_GT ? !less && left != right
                                                        : less;
  runtime_compared(site, left, right, sizeof left,
                   is_equality ? bridge_equality
                   : is_signed ? bridge_signed_order
                               : bridge_unsigned_order,
                   holds != (condition & 1));
}

static void log_zero_test(uint64_t site, uint32_t value, uint32_t number, uint32_t condition) {
  const TCState* saved = cpu_env(thread_cpu)->tcs;
  const uint32_t left = saved[0].gpr[number];
  const uint32_t right = saved[1].gpr[number];
  /* Otherwise something else has set the register since. */
  const bool is_difference = (left ^ right) == value;
  log_condition(site, is_difference ? left : value, is_difference ? right : 0, condition);
}

#define SITE_AND_OPERANDS \
  (dh_typemask(i64, 1) | dh_typemask(i32, 2) | dh_typemask(i32, 3) | dh_typemask(i32, 4))
BRIDGE_HELPER(log_condition, TCG_CALL_NO_WG, SITE_AND_OPERANDS);
BRIDGE_HELPER(log_zero_test, TCG_CALL_NO_WG, SITE_AND_OPERANDS);

/* Code generation. */

/* The last XOR or set that wrote each register. */
static struct Origin {
  struct BridgePosition position;
  TCGOp* start;
  bool is_xor;
} origins[ARRAY_SIZE(cpu_gpr)];

static void note_origin(int number, bool is_xor) {
  origins[number] = (struct Origin){bridge_position, tcg_last_op(), is_xor};
}

/* Null unless an XOR or a set in this block gave the register its present value. */
static const struct Origin* origin_of(int number) {
  const struct Origin* origin = &origins[number];
  if (origin->position.block != bridge_position.block) return NULL;
  bool past_it = false;
  for (TCGOp* op = QTAILQ_NEXT(origin->start, link); op != NULL; op = QTAILQ_NEXT(op, link)) {
    past_it = past_it || op->opc == INDEX_op_insn_start;
    for (unsigned index = 0; past_it && index < results_of(op); ++index) {
      if (result(op, index) == tcgv_i32_temp(cpu_gpr[number])) return NULL;
    }
  }
  return origin;
}

static TCGv value_of(int number) { return number != 0 ? cpu_gpr[number] : tcg_constant_tl(0); }

static void gen_log(TCGHelperInfo* helper, uint64_t site, TCGv left, TCGv right,
                    TCGCond condition) {
  TCGLabel* skip = bridge_gen_unless_site_watched(site);
  tcg_gen_call4(helper->func, helper, NULL, number_argument(site), tcgv_i32_temp(left),
                tcgv_i32_temp(right), tcgv_i32_temp(tcg_constant_i32((int32_t)condition)));
  gen_set_label(skip);
}

static void gen_log_condition(TCGCond condition, int left, TCGv right) {
  gen_log(&log_condition_info, bridge_watched_site(), value_of(left), right, condition);
}

/* A test of a set's result would only repeat that set's record. */
static void gen_log_zero_test(TCGCond condition, int number) {
  const struct Origin* origin = origin_of(number);
  if (number == 0 || (origin != NULL && !origin->is_xor)) return;
  gen_log(&log_zero_test_info, bridge_watched_site(), cpu_gpr[number], tcg_constant_tl(number),
          condition);
}

static void gen_log_equality(TCGCond condition, int left, int right) {
  if (left == 0 || right == 0) return gen_log_zero_test(condition, left + right);
  gen_log_condition(condition, left, cpu_gpr[right]);
}

/* An OR of differences tests several words for equality at once. Each is logged at its XOR. */
static void gen_log_term(int number) {
  const struct Origin* origin = origin_of(number);
  if (origin == NULL || !origin->is_xor) return;
  gen_log(&log_zero_test_info, runtime_covered_location(origin->position.pc), cpu_gpr[number],
          tcg_constant_tl(number), TCG_COND_EQ);
}

void braid_gen_mips_operation(uint32_t opcode, int rd, int rs, int rt, uint32_t immediate) {
  if (bridge_watched_site() == 0) return;
  TCGv second = rt != 0 ? cpu_gpr[rt] : tcg_constant_tl((target_long)immediate);
  switch (opcode) {
    case op_xor:
    case op_xori:
      tcg_gen_st_tl(value_of(rs), tcg_env, (intptr_t)XOR_OPERAND(0, rd));
      tcg_gen_st_tl(second, tcg_env, (intptr_t)XOR_OPERAND(1, rd));
      return note_origin(rd, true);
    case op_or:
      if (rs == 0 || rt == 0) return;
      gen_log_term(rs);
      return gen_log_term(rt);
    case op_slt:
    case op_slti:
      gen_log_condition(TCG_COND_LT, rs, second);
      return note_origin(rd, false);
    case op_sltu:
    case op_sltiu:
      if (immediate == 1) {
        gen_log_zero_test(TCG_COND_EQ, rs);
      } else if (rs == 0) {
        gen_log_zero_test(TCG_COND_NE, rt);
      } else {
        gen_log_condition(TCG_COND_LTU, rs, second);
      }
      return note_origin(rd, false);
      /* clang-format off */
    case op_movz:                return gen_log_zero_test(TCG_COND_EQ, rt);
    case op_movn:                return gen_log_zero_test(TCG_COND_NE, rt);
    case op_beq:  case op_beql:  return gen_log_equality(TCG_COND_EQ, rs, rt);
    case op_bne:  case op_bnel:  return gen_log_equality(TCG_COND_NE, rs, rt);
    case op_bltz: case op_bltzl: return gen_log_condition(TCG_COND_LT, rs, value_of(0));
    case op_bgez: case op_bgezl: return gen_log_condition(TCG_COND_GE, rs, value_of(0));
    case op_blez: case op_blezl: return gen_log_condition(TCG_COND_LE, rs, value_of(0));
    case op_bgtz: case op_bgtzl: return gen_log_condition(TCG_COND_GT, rs, value_of(0));
    default:                     return;
      /* clang-format on */
  }
}

void braid_gen_mips_floats(void* left, void* right) { bridge_gen_log_floats(left, right); }

/* The delay slot often sets a call's last argument, so this comes after it. */
void braid_gen_mips_branch(uint64_t pc, uint64_t next, uint32_t flags) {
  const bool calls = (flags & MIPS_HFLAG_CALL) != 0;
  const bool is_indirect = (flags & MIPS_HFLAG_BMASK_BASE) == MIPS_HFLAG_BR;
  if (calls) braid_gen_enter_context(next);
  if (calls || (is_indirect && !(flags & MIPS_HFLAG_RETURN))) braid_gen_call(pc, is_indirect);
}

size_t bridge_stack_pointer_offset(void) { return offsetof(CPUMIPSState, active_tc.gpr[29]); }

/* The emulated CPU has no vectors. */
size_t bridge_vector_state_offset(void) { return 0; }

size_t bridge_vector_state_size(void) { return 0; }
