/* The symbolic pass (section 3.2 of the Fuzzolic paper). TCG, QEMU's compiler, turns a guest block
 * into ops on variables called temporaries. This pass instruments those ops after they have been
 * optimised and the dead ones removed. It knows nothing of the guest's CPU.
 *
 * Each temporary has a shadow, which holds its expression or 0. A move copies the shadow. Any other
 * op is followed by a test of its operands' shadows, and only if one is set, by a call:
 *
 *     add c, a, b                      the original
 *     shadow[c] = 0
 *     if (shadow[a] | shadow[b]) shadow[c] = handler_of_add(a, b, c)
 *
 * A temporary that the block itself shows to be concrete is not tested. Nor is the stack pointer,
 * which a third of all ops use: if it becomes symbolic, a constraint fixes it to its value. */
#include <braid/emulator/bridge/heap.h>

#include "trace_gen.h"

struct Pass {
  TCGOp* op;
  TCGOp* next;
  uint64_t site;
  bool concrete[TCG_MAX_TEMPS]; /* The shadow is known to be 0 here. */
  bool local[TCG_MAX_TEMPS];    /* The temporary dies at the next label. */
  bool carried[TCG_MAX_TEMPS];  /* See TraceOp's `carried`. */
  bool copied[TCG_MAX_TEMPS];   /* Its store was instrumented as part of a copy. */
  /* For an address that shares its base's shadow, the constant that was added to the base. */
  int16_t displacement[TCG_MAX_TEMPS];
  const TCGOp* jump_load;
  TCGTemp* set_stack_pointer; /* Set if `op` may have made the stack pointer symbolic. */

  /* The operands of `op`, and the label after the call that is being generated. */
  unsigned count;
  TCGTemp* values[trace_max_operands];
  bool symbolic[trace_max_operands];
  TCGLabel* skip;

  /* None of these lives past a label, so one set serves the whole block. */
  TCGv_i64 nodes[trace_max_operands];
  TCGv_i64 any, word, address, wide[3];
  TCGv_ptr cpu;
  TCGTemp* copies[trace_max_operands][2]; /* Indexed by operand and width. */
};

#define OP_ARGUMENTS (TRACE_ARGUMENTS | dh_typemask(i64, 3) | dh_typemask(i64, 4))
#define HANDLER_TYPES                                                                      \
  (dh_typemask(i64, 0) | dh_typemask(ptr, 1) | dh_typemask(i64, 2) | dh_typemask(i64, 3) | \
   dh_typemask(i64, 4) | dh_typemask(i64, 5) | dh_typemask(i64, 6))
static TCGHelperInfo computation_info = {
    .name = "trace_computation", .flags = TCG_CALL_NO_RWG, .typemask = HANDLER_TYPES};
/* A handler that may make a query reads the stack pointer, so TCG must write back its globals. */
static TCGHelperInfo query_info = {
    .name = "trace_query", .flags = TCG_CALL_NO_WG, .typemask = HANDLER_TYPES};
BRIDGE_HELPER(tracer_before_helper, TCG_CALL_NO_WG, OP_ARGUMENTS);
BRIDGE_HELPER(tracer_after_helper, TCG_CALL_NO_WG, TRACE_ARGUMENTS);

/* Shadows. */

static intptr_t shadow_of(TCGTemp* temp) {
  return TRACE_FIELD(shadows) + (intptr_t)(temp_idx(temp) * sizeof(uint32_t));
}

static bool is_stack_pointer(const TCGTemp* temp) {
  return temp->kind == TEMP_GLOBAL && (size_t)temp->mem_offset == bridge_stack_pointer_offset();
}

static bool is_concrete(const struct Pass* pass, TCGTemp* temp) {
  return temp_readonly(temp) || is_stack_pointer(temp) || pass->concrete[temp_idx(temp)];
}

static void set_shadow(struct Pass* pass, TCGTemp* temp, TCGv_i64 node) {
  tcg_gen_st32_i64(node, tcg_env, shadow_of(temp));
  pass->concrete[temp_idx(temp)] = false;
  if (is_stack_pointer(temp)) pass->set_stack_pointer = temp;
}

static void clear_results(struct Pass* pass) {
  for (unsigned index = 0; index < results_of(pass->op); ++index) {
    TCGTemp* temp = result(pass->op, index);
    if (!is_concrete(pass, temp)) tcg_gen_st_i32(tcg_constant_i32(0), tcg_env, shadow_of(temp));
    pass->concrete[temp_idx(temp)] = true;
  }
}

/* Calls to the tracer. */

static void add_operand(struct Pass* pass, TCGTemp* temp) {
  const unsigned index = pass->count++;
  pass->values[index] = temp;
  pass->symbolic[index] = !is_concrete(pass, temp);
  if (pass->symbolic[index]) tcg_gen_ld32u_i64(pass->nodes[index], tcg_env, shadow_of(temp));
}

static bool any_symbolic(const struct Pass* pass) {
  return memchr(pass->symbolic, true, pass->count) != NULL;
}

static bool writes(const TCGOp* op, const TCGTemp* temp) {
  const unsigned results = results_of(op);
  return results > 0 && (temp == result(op, 0) || temp == result(op, results - 1));
}

/* Moves the insertion point past `last`, which is the current op or the next. Operands that those
 * ops overwrite are copied first. */
static void step_over(struct Pass* pass, TCGOp* last) {
  for (unsigned index = 0; index < pass->count; ++index) {
    TCGTemp* temp = pass->values[index];
    if (!writes(pass->op, temp) && !writes(last, temp)) continue;
    const bool wide = trace_width(temp) == 64;
    TCGTemp** copy = &pass->copies[index][wide];
    if (*copy == NULL) *copy = tcg_temp_new_internal(temp->type, TEMP_EBB);
    tcg_gen_op2(wide ? INDEX_op_mov_i64 : INDEX_op_mov_i32, temp->type, temp_arg(*copy),
                temp_arg(temp));
    pass->values[index] = *copy;
  }
  pass->op = last;
  tcg_ctx->emit_before_op = pass->next = QTAILQ_NEXT(last, link);
}

static void forget_results(struct Pass* pass) {
  for (unsigned index = 0; index < results_of(pass->op); ++index) {
    const size_t number = temp_idx(result(pass->op, index));
    pass->carried[number] = pass->copied[number] = false;
    pass->displacement[number] = 0;
  }
}

static TCGv_i64 widened(TCGTemp* value, TCGv_i64 spare) {
  if (trace_width(value) == 64) return temp_tcgv_i64(value);
  tcg_gen_extu_i32_i64(spare, temp_tcgv_i32(value));
  return spare;
}

static TCGv_i64 node_of(const struct Pass* pass, unsigned index) {
  return index < pass->count && pass->symbolic[index] ? pass->nodes[index] : tcg_constant_i64(0);
}

static void hand_over_operands(struct Pass* pass, unsigned first) {
  for (unsigned index = first; index < pass->count; ++index) {
    const intptr_t offset = (intptr_t)(index * sizeof(struct TraceOperand));
    tcg_gen_st_i64(widened(pass->values[index], pass->wide[0]), tcg_env,
                   TRACE_FIELD(operands[0].value) + offset);
    tcg_gen_st32_i64(node_of(pass, index), tcg_env, TRACE_FIELD(operands[0].node) + offset);
  }
}

/* What follows, up to `pass->skip`, runs only if an operand is symbolic or `also` is not zero. */
static void begin_slow_path(struct Pass* pass, TCGv_i64 also) {
  TCGv_i64 any = also;
  for (unsigned index = 0; index < pass->count; ++index) {
    if (!pass->symbolic[index]) continue;
    if (any != NULL) tcg_gen_or_i64(pass->any, any, pass->nodes[index]);
    any = any != NULL ? pass->any : pass->nodes[index];
  }
  pass->skip = gen_new_label();
  tcg_gen_brcondi_i64(TCG_COND_EQ, any, 0, pass->skip);
}

static TCGTemp* cpu_argument(struct Pass* pass) {
  tcg_gen_addi_ptr(pass->cpu, tcg_env, TRACE_FIELD(shadows));
  return tcgv_ptr_temp(pass->cpu);
}

static TCGTemp* op_argument(struct TraceOp op) {
  uint64_t packed = 0;
  QEMU_BUILD_BUG_ON(sizeof op != sizeof packed);
  memcpy(&packed, &op, sizeof packed);
  return number_argument(packed);
}

/* Calls the op's handler with operand 0 and operand `second`, if any. The result goes to `word`. */
static void call_handler(struct Pass* pass, struct TraceOp op, unsigned second, TCGTemp* outcome) {
  const bool computes = op.kind <= trace_unknown;
  const bool asks = !computes && (op.kind >= trace_branch || pass->symbolic[0]);
  TCGTemp* other = second < pass->count ? pass->values[second] : number_argument(0);
  if (op.kind == trace_load) other = outcome;
  TCGv_i64 nodes = node_of(pass, 0);
  if (second < pass->count && pass->symbolic[second]) {
    tcg_gen_shli_i64(pass->any, pass->nodes[second], 32);
    if (pass->symbolic[0]) tcg_gen_or_i64(pass->any, pass->any, nodes);
    nodes = pass->any;
  }
  tcg_gen_call6(trace_stub_for(tracer_handler(runtime_tracer(), op)),
                asks ? &query_info : &computation_info, tcgv_i64_temp(pass->word),
                cpu_argument(pass), op_argument(op),
                tcgv_i64_temp(widened(pass->values[0], pass->wide[0])),
                tcgv_i64_temp(widened(other, pass->wide[1])), tcgv_i64_temp(nodes),
                computes ? tcgv_i64_temp(widened(outcome, pass->wide[2]))
                         : number_argument(asks ? pass->site : 0));
}

/* The kinds of op. */

static void instrument_move(struct Pass* pass) {
  add_operand(pass, operand(pass->op, 0));
  if (pass->symbolic[0]) {
    set_shadow(pass, result(pass->op, 0), pass->nodes[0]);
  } else {
    clear_results(pass);
  }
}

static void instrument_computation(struct Pass* pass) {
  const TCGOp* op = pass->op;
  for (unsigned index = 0; index < operands_of(op); ++index) add_operand(pass, operand(op, index));
  if (!any_symbolic(pass)) return clear_results(pass);
  const uint8_t kind = trace_decode_computation(op, 0).kind;
  TCGOp* narrowing = kind < trace_extract ? trace_narrowing(op) : NULL;
  step_over(pass, narrowing != NULL ? narrowing : pass->op);
  forget_results(pass);
  clear_results(pass);
  begin_slow_path(pass, NULL);
  hand_over_operands(pass, 2);
  for (unsigned index = 0; index < results_of(op); ++index) {
    struct TraceOp computation = trace_decode_computation(op, index);
    computation.narrowed = narrowing != NULL;
    call_handler(pass, computation, 1, result(pass->op, index));
    set_shadow(pass, result(pass->op, index), pass->word);
  }
  gen_set_label(pass->skip);
}

/* Instruments a branch or a jump. The call comes before the op, which may leave the block. */
static void instrument_transfer(struct Pass* pass, struct TraceOp op) {
  if (pass->site == 0) return;
  for (unsigned index = 0; index < operands_of(pass->op); ++index) {
    add_operand(pass, operand(pass->op, index));
  }
  if (!any_symbolic(pass)) return;
  begin_slow_path(pass, NULL);
  call_handler(pass, op, 1, NULL);
  gen_set_label(pass->skip);
}

static TCGv_i64 load_hint(TCGv_i64 hint, TCGTemp* address) {
  tcg_gen_extract_i64(hint, widened(address, hint), trace_line_bits,
                      (unsigned)ctz32(trace_hint_count));
  tcg_gen_addi_i64(hint, hint, (int64_t)tracer_hints(runtime_tracer()));
  tcg_gen_ld8u_i64(hint, temp_tcgv_ptr(tcgv_i64_temp(hint)), 0);
  return hint;
}

static TCGTemp* state_address(struct Pass* pass, intptr_t offset) {
  tcg_gen_addi_ptr(temp_tcgv_ptr(tcgv_i64_temp(pass->address)), tcg_env,
                   offset - (intptr_t)guest_base);
  pass->concrete[temp_idx(tcgv_i64_temp(pass->address))] = true;
  return tcgv_i64_temp(pass->address);
}

/* A handler needs the value that matches the address's shadow, which is that of the base. */
static void take_off_displacement(struct Pass* pass, struct TraceOp access) {
  if (access.offset == 0) return;
  tcg_gen_subi_i64(pass->wide[0], temp_tcgv_i64(pass->values[0]), access.offset);
  pass->values[0] = tcgv_i64_temp(pass->wide[0]);
}

static TCGTemp* address_of(const TCGOp* op) { return operand(op, operands_of(op) - 1); }

/* The CPU's state is addressed as if it were guest memory, so both share one shadow memory. An
 * access of 128 bits is two words. The shadow changes only after the access, which may fault. */
static void instrument_access(struct Pass* pass, TCGTemp* address, struct TraceOp access) {
  const TCGOp* op = pass->op;
  add_operand(pass, address);
  for (unsigned word = 0; word + 1 < operands_of(op); ++word) add_operand(pass, operand(op, word));
  step_over(pass, pass->op);
  clear_results(pass);
  begin_slow_path(pass, load_hint(pass->word, pass->values[0]));
  take_off_displacement(pass, access);
  const bool loads = access.kind == trace_load;
  const unsigned words = loads ? results_of(op) : pass->count - 1;
  access.feeds_jump = op == pass->jump_load;
  for (unsigned word = 0; word < words; ++word, access.offset += 8) {
    TCGTemp* data = loads ? result(op, word) : operand(op, word);
    const size_t number = temp_idx(data);
    if (loads) {
      pass->carried[number] = access.length == 64 && !access.swapped && number <= UINT8_MAX &&
                              pass->local[number] && trace_is_only_stored(op, data);
    }
    access.carried = pass->carried[number];
    access.temporary = access.carried ? (uint8_t)number : 0; /* Each constant costs a temporary. */
    call_handler(pass, access, 1 + word, data);
    if (loads) set_shadow(pass, data, pass->word);
  }
  gen_set_label(pass->skip);
}

/* Instruments a 128-bit copy between memory and the CPU's state. Its temporaries get no shadows. */
static void instrument_copy(struct Pass* pass, struct TraceOp copy, intptr_t state_offset) {
  add_operand(pass, address_of(pass->op));
  step_over(pass, pass->op);
  add_operand(pass, state_address(pass, state_offset));
  tcg_gen_or_i64(pass->word, load_hint(pass->word, pass->values[0]),
                 load_hint(pass->any, pass->values[1]));
  begin_slow_path(pass, pass->word);
  take_off_displacement(pass, copy);
  copy.kind = copy.kind == trace_load ? trace_copy_in : trace_copy_out;
  call_handler(pass, copy, 1, NULL);
  gen_set_label(pass->skip);
  for (unsigned word = 0; word < results_of(pass->op); ++word) {
    pass->copied[temp_idx(result(pass->op, word))] = true;
  }
}

static struct TraceOp access_of(const struct Pass* pass, const TCGOp* op) {
  struct TraceOp access = trace_decode_access(op);
  if (is_guest_access(op)) access.offset = pass->displacement[temp_idx(address_of(op))];
  return access;
}

/* Only the guest's registers are tracked. Negative offsets and other bases are the emulator's. */
static void instrument_state_access(struct Pass* pass, struct TraceOp access) {
  const intptr_t offset = (intptr_t)pass->op->args[2];
  if (arg_temp(pass->op->args[1]) != tcgv_ptr_temp(tcg_env) || offset < 0) {
    return clear_results(pass);
  }
  TCGOp* store = trace_copy_out_after(pass->op);
  if (store != NULL) {
    tcg_ctx->emit_before_op = pass->op = store;
    instrument_copy(pass, access_of(pass, store), offset);
  } else if (!pass->copied[temp_idx(arg_temp(pass->op->args[0]))]) {
    instrument_access(pass, state_address(pass, offset), access);
  }
}

/* Converts a helper's pointers into the CPU's state to guest addresses, as `state_address` does. */
static void rebase_pointers(struct Pass* pass, unsigned pointers) {
  for (unsigned index = 0; index < pass->count && guest_base != 0; ++index) {
    if (!(pointers >> index & 1)) continue;
    tcg_gen_subi_i64(pass->word, temp_tcgv_i64(pass->values[index]), (int64_t)guest_base);
    tcg_gen_st_i64(
        pass->word, tcg_env,
        TRACE_FIELD(operands[0].value) + (intptr_t)(index * sizeof(struct TraceOperand)));
  }
}

static void finish_helper(struct Pass* pass) {
  const TCGOp* op = pass->op;
  pass->count = 0;
  tcg_gen_ld32u_i64(pass->word, tcg_env, TRACE_FIELD(helper_pending));
  begin_slow_path(pass, pass->word);
  const intptr_t stride = sizeof(struct TraceOperand);
  for (unsigned index = 0; index < results_of(op); ++index) {
    tcg_gen_st_i64(widened(result(op, index), pass->wide[0]), tcg_env,
                   TRACE_FIELD(results[0].value) + index * stride);
  }
  tcg_gen_call2(trace_stub_for(tracer_after_helper), &tracer_after_helper_info, NULL,
                tracer_argument(), cpu_argument(pass));
  for (unsigned index = 0; index < results_of(op); ++index) {
    tcg_gen_ld32u_i64(pass->word, tcg_env, TRACE_FIELD(results[0].node) + index * stride);
    set_shadow(pass, result(op, index), pass->word);
  }
  gen_set_label(pass->skip);
}

/* A model runs before its helper, which may overwrite the operands, and takes effect after it. */
static void instrument_helper(struct Pass* pass) {
  TCGOp* op = pass->op;
  const TCGHelperInfo* info = tcg_call_info(op);
  unsigned pointers = 0;
  bool pure = (info->flags & TCG_CALL_NO_RWG_SE) == TCG_CALL_NO_RWG_SE;
  for (unsigned index = 0; index < operands_of(op); ++index) {
    const bool is_pointer =
        extract32(info->typemask, 3 * (info->in[index].arg_idx + 1), 3) == dh_typecode_ptr;
    pure = pure && !is_pointer;
    if (operand(op, index) == tcgv_ptr_temp(tcg_env)) continue;
    pointers |= (unsigned)is_pointer << pass->count;
    add_operand(pass, operand(op, index));
  }
  const void* helper = tracer_helper(runtime_tracer(), info->name, pass->count, pointers);
  const bool matters = helper != NULL && (!pure || any_symbolic(pass));
  if (matters) {
    if (pure) begin_slow_path(pass, NULL);
    hand_over_operands(pass, 0);
    rebase_pointers(pass, pointers);
    tcg_gen_call4(trace_stub_for(tracer_before_helper), &tracer_before_helper_info, NULL,
                  tracer_argument(), cpu_argument(pass), number_argument((uintptr_t)helper),
                  number_argument(pass->site));
    if (pure) gen_set_label(pass->skip);
  }
  tcg_ctx->emit_before_op = pass->next;
  if (matters && !pure) memset(pass->concrete, false, (size_t)tcg_ctx->nb_globals);
  clear_results(pass);
  if (matters) finish_helper(pass);
}

static void fix_stack_pointer(struct Pass* pass) {
  TCGTemp* temp = pass->set_stack_pointer;
  tcg_ctx->emit_before_op = pass->next;
  pass->set_stack_pointer = NULL;
  pass->count = 1;
  pass->values[0] = temp;
  pass->symbolic[0] = true;
  tcg_gen_ld32u_i64(pass->nodes[0], tcg_env, shadow_of(temp));
  begin_slow_path(pass, NULL);
  tcg_gen_st_i32(tcg_constant_i32(0), tcg_env, shadow_of(temp));
  call_handler(pass, (struct TraceOp){.kind = trace_fix, .operand_width = trace_width(temp)}, 1,
               NULL);
  gen_set_label(pass->skip);
}

static void instrument(struct Pass* pass) {
  const TCGOp* op = pass->op;
  const struct TraceOp access = access_of(pass, op);
  const int16_t displacement = trace_displacement(op);
  intptr_t state_offset = 0;
  forget_results(pass);
  if (op->opc == INDEX_op_set_label) {
    memset(pass->concrete, false, sizeof pass->concrete);
  } else if (op->opc == INDEX_op_mov_i32 || op->opc == INDEX_op_mov_i64) {
    instrument_move(pass);
  } else if (displacement != 0) {
    instrument_move(pass);
    if (pass->symbolic[0]) pass->displacement[temp_idx(result(op, 0))] = displacement;
  } else if (op->opc == INDEX_op_brcond_i32 || op->opc == INDEX_op_brcond_i64) {
    instrument_transfer(pass, trace_decode_condition((TCGCond)op->args[2], operand(op, 0)));
  } else if (op->opc == INDEX_op_call) {
    instrument_helper(pass);
  } else if (trace_is_copy_in(op, &state_offset)) {
    instrument_copy(pass, access, state_offset);
  } else if (is_guest_access(op)) {
    instrument_access(pass, address_of(op), access);
  } else if (access.length != 0) {
    instrument_state_access(pass, access);
  } else if (results_of(op) > 0) {
    instrument_computation(pass);
  }
  if (pass->set_stack_pointer != NULL) fix_stack_pointer(pass);
}

/* The last load whose result flows into an indirect jump, as that from a jump table does. */
static const TCGOp* find_jump_load(void) {
  bool flows[TCG_MAX_TEMPS] = {false};
  TCGOp* op = NULL;
  QTAILQ_FOREACH_REVERSE(op, &tcg_ctx->ops, link) {
    bool feeds = trace_is_jump_marker(op);
    for (unsigned index = 0; index < results_of(op); ++index) {
      feeds = feeds || flows[temp_idx(result(op, index))];
      flows[temp_idx(result(op, index))] = false;
    }
    if (!feeds) continue;
    if (op->opc == INDEX_op_qemu_ld_i32 || op->opc == INDEX_op_qemu_ld_i64) return op;
    for (unsigned index = 0; index < operands_of(op); ++index) {
      flows[temp_idx(operand(op, index))] = true;
    }
  }
  return NULL;
}

static void begin_block(struct Pass* pass) {
  /* The pass adds labels, which would end the life of EBB temporaries, so those are promoted to
   * last the whole block. QEMU demotes again those that it can. */
  for (int index = tcg_ctx->nb_globals; index < tcg_ctx->nb_temps; ++index) {
    pass->local[index] = tcg_ctx->temps[index].kind == TEMP_EBB;
    if (pass->local[index]) tcg_ctx->temps[index].kind = TEMP_TB;
  }
  for (unsigned index = 0; index < trace_max_operands; ++index) {
    pass->nodes[index] = tcg_temp_ebb_new_i64();
  }
  pass->any = tcg_temp_ebb_new_i64();
  pass->word = tcg_temp_ebb_new_i64();
  pass->address = tcg_temp_ebb_new_i64();
  for (size_t index = 0; index < ARRAY_SIZE(pass->wide); ++index)
    pass->wide[index] = tcg_temp_ebb_new_i64();
  pass->cpu = tcg_temp_ebb_new_ptr();

  const uint64_t pc = tcg_ctx->gen_tb->pc;
  const void* function = tracer_function_at(runtime_tracer(), pc);
  tcg_ctx->emit_before_op = QTAILQ_FIRST(&tcg_ctx->ops);
  if (function != NULL) trace_gen_entry(function);
  tcg_gen_st_i64(tcg_constant_i64((int64_t)pc), tcg_env, TRACE_FIELD(new_block));
}

static bool gen_tracing(void) {
  struct Pass pass = {.op = QTAILQ_FIRST(&tcg_ctx->ops), .jump_load = find_jump_load()};
  begin_block(&pass);

  bool in_jump = false; /* The ops after a jump marker are the emulator's own. */
  for (; pass.op != NULL; pass.op = pass.next) {
    pass.next = QTAILQ_NEXT(pass.op, link);
    pass.count = 0;
    tcg_ctx->emit_before_op = pass.op;
    if (pass.op->opc == INDEX_op_insn_start) {
      pass.site = tracer_site(runtime_tracer(), tcg_get_insn_start_param(pass.op, 0));
      in_jump = false;
    } else if (trace_is_jump_marker(pass.op)) {
      instrument_transfer(
          &pass, (struct TraceOp){.kind = trace_fix, .operand_width = 64, .feeds_jump = true});
      tcg_op_remove(tcg_ctx, pass.op);
      in_jump = true;
    } else if (!in_jump) {
      instrument(&pass);
    }
  }
  tcg_ctx->emit_before_op = NULL;
  return true;
}

bool braid_gen_symbolic_pass(void) {
  bool changed =
      tcg_ctx->gen_tb->cflags & CF_BRAID_SYMBOLIC ? gen_tracing() : bridge_gen_heap_checks();
#ifdef TARGET_I386
  changed |= bridge_gen_float_traps();
  changed |= bridge_gen_wide_moves();
#endif
  return changed;
}
