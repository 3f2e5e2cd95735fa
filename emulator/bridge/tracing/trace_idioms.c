/* Finds sequences of ops that can share one test and one call. A trace's cost depends mostly on the
 * size of its code, which outgrows the host's caches. This relies on QEMU's liveness pass. */
#include "trace_gen.h"

static TCGOp* next_of(const TCGOp* op) { return QTAILQ_NEXT(op, link); }

static bool is_last_use(const TCGOp* op, unsigned index) {
  return (op->life & (DEAD_ARG << (results_of(op) + index))) != 0;
}

/* Whether a result is used by the ops that follow, and by nothing else. */
static bool is_private(const TCGOp* op, unsigned index) {
  return (op->life & ((SYNC_ARG | DEAD_ARG) << index)) == 0;
}

static unsigned count_uses(const TCGOp* op, const TCGTemp* temp) {
  unsigned uses = 0;
  for (unsigned index = 0; index < operands_of(op); ++index) uses += operand(op, index) == temp;
  return uses;
}

/* The next op that reads `temp`, or null if a label, a call or another instruction comes first. */
static const TCGOp* next_use(const TCGOp* op, const TCGTemp* temp) {
  while ((op = next_of(op)) != NULL) {
    const TCGOpcode code = op->opc;
    if (code == INDEX_op_insn_start || code == INDEX_op_set_label || code == INDEX_op_call) break;
    if (count_uses(op, temp) > 0) return op;
  }
  return NULL;
}

static bool is_state_word(const TCGOp* op, TCGOpcode code) {
  return op != NULL && op->opc == code && arg_temp(op->args[1]) == tcgv_ptr_temp(tcg_env) &&
         (intptr_t)op->args[2] >= 0;
}

static bool are_adjacent(const TCGOp* low, const TCGOp* high, TCGOpcode code) {
  return is_state_word(low, code) && is_state_word(high, code) &&
         high->args[2] == low->args[2] + sizeof(uint64_t);
}

bool trace_is_only_stored(const TCGOp* op, const TCGTemp* temp) {
  while ((op = QTAILQ_NEXT(op, link)) != NULL && op->opc != INDEX_op_set_label) {
    for (unsigned index = 0; index < operands_of(op); ++index) {
      if (operand(op, index) != temp) continue;
      const struct TraceOp access = trace_decode_access(op);
      const bool is_address = index == operands_of(op) - 1;
      if (access.length != 64 || access.swapped || is_address) return false;
    }
    for (unsigned index = 0; index < results_of(op); ++index) {
      if (result(op, index) == temp) return true;
    }
  }
  return true;
}

int16_t trace_displacement(const TCGOp* op) {
  if (op->opc != INDEX_op_add_i64 || operand(op, 1)->kind != TEMP_CONST) return 0;
  const int64_t displacement = operand(op, 1)->val;
  const TCGTemp* sum = result(op, 0);
  const bool fits = displacement >= INT16_MIN && displacement < INT16_MAX - 8;
  if (!fits || !is_private(op, 0) || sum->kind == TEMP_GLOBAL) return 0;
  while ((op = next_use(op, sum)) != NULL && is_guest_access(op)) {
    const unsigned address = operands_of(op) - 1;
    if (operand(op, address) != sum || count_uses(op, sum) > 1) break;
    if (is_last_use(op, address)) return (int16_t)displacement;
  }
  return 0;
}

TCGOp* trace_narrowing(const TCGOp* op) {
  TCGOp* next = next_of(op);
  const bool narrows = next != NULL && next->opc == INDEX_op_ext32u_i64 && results_of(op) == 1 &&
                       operand(next, 0) == result(op, 0);
  return narrows && is_private(op, 0) && is_last_use(next, 0) ? next : NULL;
}

bool trace_is_copy_in(const TCGOp* op, intptr_t* offset) {
  if (op->opc != INDEX_op_qemu_ld_i128 || trace_decode_access(op).swapped) return false;
  const TCGOp* low = next_use(op, result(op, 0));
  const TCGOp* high = next_use(op, result(op, 1));
  if (!are_adjacent(low, high, INDEX_op_st_i64)) return false;
  *offset = (intptr_t)low->args[2];
  return is_private(op, 0) && is_private(op, 1) && is_last_use(low, 0) && is_last_use(high, 0);
}

TCGOp* trace_copy_out_after(const TCGOp* op) {
  const TCGOp* high = next_of(op);
  if (!are_adjacent(op, high, INDEX_op_ld_i64)) return NULL;
  TCGOp* store = next_of(high);
  if (store->opc != INDEX_op_qemu_st_i128 || trace_decode_access(store).swapped) return NULL;
  const bool stores_both =
      operand(store, 0) == result(op, 0) && operand(store, 1) == result(high, 0);
  const bool no_other_use = is_private(op, 0) && is_private(high, 0) && is_last_use(store, 0) &&
                            is_last_use(store, 1) && operand(store, 2) != result(op, 0) &&
                            operand(store, 2) != result(high, 0);
  return stores_both && no_other_use ? store : NULL;
}
