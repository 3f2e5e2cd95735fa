/* Writes vector registers in one piece. QEMU loads them from memory 8 bytes at a time, and clears
 * them 16 at a time. The next instruction then reads the whole register, and the host cannot answer
 * that from several stores until they have all reached its cache. String functions do little else.
 * A lane is 16 bytes. */
#include <braid/emulator/bridge/tracing/trace_gen.h>

struct Pass {
  TCGv_i64 address;
  TCGv_vec low;
  TCGv_vec high;
  TCGv_vec lanes;
  bool changed;
};

static TCGOp* op_after(const TCGOp* op) { return op != NULL ? QTAILQ_NEXT(op, link) : NULL; }

static bool stores_to_state(const TCGOp* op, TCGOpcode kind) {
  return op != NULL && op->opc == kind && operand(op, 1) == tcgv_ptr_temp(tcg_env);
}

static intptr_t offset_of(const TCGOp* store) { return (intptr_t)store->args[2]; }

static bool loads_lane(const TCGOp* op) {
  return op != NULL && op->opc == INDEX_op_qemu_ld_i128 &&
         !(get_memop((MemOpIdx)op->args[3]) & MO_BSWAP);
}

static void start_change(struct Pass* pass, TCGOp* before) {
  if (!pass->changed) {
    /* Temporaries that the front end has freed may still be live here. */
    tcg_temp_ebb_reset_freed(tcg_ctx);
    *pass = (struct Pass){tcg_temp_ebb_new_i64(), tcg_temp_new_vec(TCG_TYPE_V128),
                          tcg_temp_new_vec(TCG_TYPE_V128), tcg_temp_new_vec(TCG_TYPE_V256), true};
  }
  tcg_ctx->emit_before_op = before;
}

/* Reads both lanes again. QEMU's own loads stay, so that it is they that fault. */
static TCGv_vec gen_reload(const struct Pass* pass, const TCGOp* upper) {
  tcg_gen_extu_tl_i64(pass->address, (TCGv)temp_tcgv_i32(operand(upper, 0)));
  tcg_gen_addi_i64(pass->address, pass->address, (int64_t)bridge_layout.on_host - 16);
  tcg_gen_ld_vec(pass->lanes, (TCGv_ptr)pass->address, 0);
  return pass->lanes;
}

/* TCG can read a single lane only from an aligned address, so its words are put together. */
static TCGv_vec gen_join(const struct Pass* pass, const TCGOp* load) {
  tcg_gen_dup_i64_vec(MO_64, pass->low, temp_tcgv_i64(result(load, 0)));
  tcg_gen_dup_i64_vec(MO_64, pass->high, temp_tcgv_i64(result(load, 1)));
  vec_gen_3(INDEX_op_x86_punpckl_vec, TCG_TYPE_V128, MO_64, tcgv_vec_arg(pass->low),
            tcgv_vec_arg(pass->low), tcgv_vec_arg(pass->high));
  return pass->low;
}

/* This and widen_clearing return the last op that they have dealt with. */
static TCGOp* widen_load(struct Pass* pass, TCGOp* first) {
  /* One op may lie between two lanes: the one that gives the address of the second. */
  TCGOp* const second = loads_lane(op_after(first)) ? op_after(first) : op_after(op_after(first));
  const bool two = loads_lane(second);
  TCGOp* const loads[] = {first, two ? second : first};
  const unsigned words = two ? 4 : 2;

  TCGOp* stores[4];
  for (unsigned word = 0; word < words; ++word) {
    TCGOp* store = stores[word] = op_after(word == 0 ? loads[1] : stores[word - 1]);
    if (!stores_to_state(store, INDEX_op_st_i64) ||
        operand(store, 0) != result(loads[word / 2], word % 2) ||
        offset_of(store) != offset_of(stores[0]) + 8 * word) {
      return first;
    }
  }

  start_change(pass, stores[0]);
  TCGv_vec whole = two ? gen_reload(pass, loads[1]) : gen_join(pass, first);
  tcg_gen_st_vec(whole, tcg_env, (TCGArg)offset_of(stores[0]));
  TCGOp* const last = QTAILQ_PREV(stores[0], link);
  for (unsigned word = 0; word < words; ++word) tcg_op_remove(tcg_ctx, stores[word]);
  return last;
}

static bool clears_lane(const TCGOp* op) {
  return stores_to_state(op, INDEX_op_st_vec) && TCGOP_TYPE(op) == TCG_TYPE_V128 &&
         operand(op, 0)->kind == TEMP_CONST && operand(op, 0)->val == 0;
}

static TCGOp* widen_clearing(struct Pass* pass, TCGOp* low) {
  TCGOp* const high = op_after(low);
  if (!clears_lane(high) || offset_of(high) != offset_of(low) + 16) return low;
  start_change(pass, low);
  tcg_gen_st_vec(tcg_constant_vec(TCG_TYPE_V256, MO_64, 0), tcg_env, (TCGArg)offset_of(low));
  TCGOp* const last = QTAILQ_PREV(low, link);
  tcg_op_remove(tcg_ctx, low);
  tcg_op_remove(tcg_ctx, high);
  return last;
}

bool bridge_gen_wide_moves(void) {
  /* Beside another process, a second read might not give the same bytes. */
  if (!braid_gen_uses_vectors() || !__builtin_cpu_supports("avx2") ||
      (tcg_ctx->gen_tb->cflags & CF_PARALLEL)) {
    return false;
  }
  struct Pass pass = {.changed = false};
  for (TCGOp* op = QTAILQ_FIRST(&tcg_ctx->ops); op != NULL; op = op_after(op)) {
    if (loads_lane(op)) op = widen_load(&pass, op);
    if (clears_lane(op)) op = widen_clearing(&pass, op);
  }
  tcg_ctx->emit_before_op = NULL;
  return pass.changed;
}
