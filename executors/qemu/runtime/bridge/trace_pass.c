/* The symbolic pass (section 3.2 of the paper), over a block's ops once they have been optimised
 * and the dead ones removed. It knows nothing of the guest's CPU.
 *
 * Each temporary has a shadow, which holds its expression or 0. A move copies the shadow. Any other
 * op is followed by a test of its operands' shadows, and only if one is set, by a call:
 *
 *     add c, a, b                      the original
 *     shadow[c] = 0
 *     if (shadow[a] | shadow[b]) shadow[c] = tracer_compute(add, c)
 *
 * Nothing is tested that the block itself shows to be concrete. Nor is the stack pointer, which a
 * third of all ops use: if it becomes symbolic, the path fixes it. */
#include "trace_gen.h"

struct Pass {
  TCGOp* op;
  TCGOp* next;
  uint64_t site;
  bool concrete[TCG_MAX_TEMPS]; /* The shadow is known to be 0 here. */
  const TCGOp* jump_load;
  TCGTemp* set_stack_pointer; /* If `op` may have made it symbolic. */

  /* The operands of `op`, and the label after the call that is being generated. */
  unsigned count;
  TCGTemp* values[trace_max_operands];
  bool symbolic[trace_max_operands];
  TCGLabel* skip;

  /* None of these lives past a label, so one set serves the whole block. */
  TCGv_i32 nodes[trace_max_operands];
  TCGv_i32 any, word;
  TCGv_i64 address, wide;
  TCGv_ptr cpu;
  TCGTemp* copies[trace_max_operands][2]; /* By width. */
};

#define OP_ARGUMENTS (TRACE_ARGUMENTS | dh_typemask(i64, 3) | dh_typemask(i64, 4))
BRIDGE_HELPER(tracer_compute, TCG_CALL_NO_RWG, dh_typemask(i32, 0) | OP_ARGUMENTS);
BRIDGE_HELPER(tracer_load, TCG_CALL_NO_WG,
              dh_typemask(i32, 0) | OP_ARGUMENTS | dh_typemask(i64, 5));
BRIDGE_HELPER(tracer_store, TCG_CALL_NO_WG, OP_ARGUMENTS);
BRIDGE_HELPER(tracer_branch, TCG_CALL_NO_WG, OP_ARGUMENTS);
BRIDGE_HELPER(tracer_fix, TCG_CALL_NO_WG, OP_ARGUMENTS);
BRIDGE_HELPER(tracer_before_helper, TCG_CALL_NO_WG, OP_ARGUMENTS);
BRIDGE_HELPER(tracer_after_helper, TCG_CALL_NO_WG, TRACE_ARGUMENTS);

static unsigned results_of(const TCGOp* op) {
  return op->opc == INDEX_op_call ? TCGOP_CALLO(op) : tcg_op_defs[op->opc].nb_oargs;
}

static unsigned operands_of(const TCGOp* op) {
  return op->opc == INDEX_op_call ? TCGOP_CALLI(op) : tcg_op_defs[op->opc].nb_iargs;
}

static TCGTemp* result(const TCGOp* op, unsigned index) { return arg_temp(op->args[index]); }

static TCGTemp* operand(const TCGOp* op, unsigned index) {
  return arg_temp(op->args[results_of(op) + index]);
}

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

static void set_shadow(struct Pass* pass, TCGTemp* temp, TCGv_i32 node) {
  tcg_gen_st_i32(node, tcg_env, shadow_of(temp));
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
  if (pass->symbolic[index]) tcg_gen_ld_i32(pass->nodes[index], tcg_env, shadow_of(temp));
}

static bool any_symbolic(const struct Pass* pass) {
  return memchr(pass->symbolic, true, pass->count) != NULL;
}

/* Goes on after the op, with copies of the operands that it overwrites. */
static void step_over_op(struct Pass* pass) {
  for (unsigned index = 0; index < pass->count; ++index) {
    TCGTemp* temp = pass->values[index];
    const unsigned results = results_of(pass->op);
    if (results == 0 || (temp != result(pass->op, 0) && temp != result(pass->op, results - 1))) {
      continue;
    }
    const bool wide = trace_width(temp) == 64;
    TCGTemp** copy = &pass->copies[index][wide];
    if (*copy == NULL) *copy = tcg_temp_new_internal(temp->type, TEMP_EBB);
    tcg_gen_op2(wide ? INDEX_op_mov_i64 : INDEX_op_mov_i32, temp->type, temp_arg(*copy),
                temp_arg(temp));
    pass->values[index] = *copy;
  }
  tcg_ctx->emit_before_op = pass->next;
}

static TCGv_i64 widened(TCGTemp* value, TCGv_i64 spare) {
  if (trace_width(value) == 64) return temp_tcgv_i64(value);
  tcg_gen_extu_i32_i64(spare, temp_tcgv_i32(value));
  return spare;
}

static void hand_over_operands(struct Pass* pass) {
  for (unsigned index = 0; index < pass->count; ++index) {
    const intptr_t offset = (intptr_t)(index * sizeof(struct TraceOperand));
    tcg_gen_st_i64(widened(pass->values[index], pass->wide), tcg_env,
                   TRACE_FIELD(operands[0].value) + offset);
    tcg_gen_st_i32(pass->symbolic[index] ? pass->nodes[index] : tcg_constant_i32(0), tcg_env,
                   TRACE_FIELD(operands[0].node) + offset);
  }
}

/* What follows, up to `pass->skip`, runs only if an operand is symbolic or `also` is not zero. */
static void begin_slow_path(struct Pass* pass, TCGv_i32 also) {
  TCGv_i32 any = also;
  for (unsigned index = 0; index < pass->count; ++index) {
    if (!pass->symbolic[index]) continue;
    if (any != NULL) tcg_gen_or_i32(pass->any, any, pass->nodes[index]);
    any = any != NULL ? pass->any : pass->nodes[index];
  }
  pass->skip = gen_new_label();
  tcg_gen_brcondi_i32(TCG_COND_EQ, any, 0, pass->skip);
  hand_over_operands(pass);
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

static void call_with_site(struct Pass* pass, TCGHelperInfo* function, TCGTemp* subject) {
  tcg_gen_call4(function->func, function, NULL, tracer_argument(), cpu_argument(pass), subject,
                number_argument(pass->site));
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
  step_over_op(pass);
  clear_results(pass);
  begin_slow_path(pass, NULL);
  for (unsigned index = 0; index < results_of(op); ++index) {
    tcg_gen_call4(tracer_compute, &tracer_compute_info, tcgv_i32_temp(pass->word),
                  tracer_argument(), cpu_argument(pass),
                  op_argument(trace_decode_computation(op, index)),
                  tcgv_i64_temp(widened(result(op, index), pass->wide)));
    set_shadow(pass, result(op, index), pass->word);
  }
  gen_set_label(pass->skip);
}

/* For a branch or a jump, which must be seen before it is taken. */
static void instrument_transfer(struct Pass* pass, TCGHelperInfo* function, struct TraceOp op) {
  if (pass->site == 0) return;
  for (unsigned index = 0; index < operands_of(pass->op); ++index) {
    add_operand(pass, operand(pass->op, index));
  }
  if (!any_symbolic(pass)) return;
  begin_slow_path(pass, NULL);
  call_with_site(pass, function, op_argument(op));
  gen_set_label(pass->skip);
}

static TCGv_i32 load_hint(struct Pass* pass) {
  tcg_gen_extract_i64(pass->wide, widened(pass->values[0], pass->wide), trace_line_bits,
                      (unsigned)ctz32(trace_hint_count));
  tcg_gen_addi_i64(pass->wide, pass->wide, (int64_t)tracer_hints(runtime_tracer()));
  tcg_gen_ld8u_i32(pass->word, temp_tcgv_ptr(tcgv_i64_temp(pass->wide)), 0);
  return pass->word;
}

/* Guest memory is at its own address in the host, so it and the CPU's state share one shadow. An
 * access of 128 bits is two words. The shadow changes only after the access, which may fault. */
static void instrument_access(struct Pass* pass, TCGTemp* address, struct TraceOp access) {
  const TCGOp* op = pass->op;
  add_operand(pass, address);
  for (unsigned word = 0; word + 1 < operands_of(op); ++word) add_operand(pass, operand(op, word));
  step_over_op(pass);
  clear_results(pass);
  begin_slow_path(pass, load_hint(pass));
  if (results_of(op) == 0) {
    access.length = (uint8_t)(access.length * (pass->count - 1));
    call_with_site(pass, &tracer_store_info, op_argument(access));
  }
  for (unsigned word = 0; word < results_of(op); ++word, access.low += sizeof(uint64_t)) {
    tcg_gen_call5(tracer_load, &tracer_load_info, tcgv_i32_temp(pass->word), tracer_argument(),
                  cpu_argument(pass), op_argument(access),
                  tcgv_i64_temp(widened(result(op, word), pass->wide)),
                  number_argument(pass->site));
    set_shadow(pass, result(op, word), pass->word);
  }
  gen_set_label(pass->skip);
}

static void instrument_guest_access(struct Pass* pass) {
  const TCGOp* op = pass->op;
  const MemOp memop = get_memop((MemOpIdx)op->args[results_of(op) + operands_of(op)]);
  TCGTemp* address = operand(op, operands_of(op) - 1);
  instrument_access(pass, address,
                    (struct TraceOp){.width = trace_width(arg_temp(op->args[0])),
                                     .operand_width = trace_width(address),
                                     .length = (uint8_t)MIN(8 * memop_size(memop), 64),
                                     .swapped = (memop & MO_BSWAP) != 0,
                                     .sign_extends = (memop & MO_SIGN) != 0,
                                     .feeds_jump = op == pass->jump_load});
}

/* Only the guest's own state matters: what lies before it, or elsewhere, is the emulator's. */
static void instrument_state_access(struct Pass* pass, struct TraceOp access) {
  const intptr_t offset = (intptr_t)pass->op->args[2];
  if (arg_temp(pass->op->args[1]) != tcgv_ptr_temp(tcg_env) || offset < 0) {
    return clear_results(pass);
  }
  tcg_gen_addi_ptr(temp_tcgv_ptr(tcgv_i64_temp(pass->address)), tcg_env, offset);
  pass->concrete[temp_idx(tcgv_i64_temp(pass->address))] = true;
  instrument_access(pass, tcgv_i64_temp(pass->address), access);
}

static void finish_helper(struct Pass* pass) {
  const TCGOp* op = pass->op;
  pass->count = 0;
  tcg_gen_ld_i32(pass->word, tcg_env, TRACE_FIELD(helper_pending));
  begin_slow_path(pass, pass->word);
  const intptr_t stride = sizeof(struct TraceOperand);
  for (unsigned index = 0; index < results_of(op); ++index) {
    tcg_gen_st_i64(widened(result(op, index), pass->wide), tcg_env,
                   TRACE_FIELD(results[0].value) + index * stride);
  }
  tcg_gen_call2(tracer_after_helper, &tracer_after_helper_info, NULL, tracer_argument(),
                cpu_argument(pass));
  for (unsigned index = 0; index < results_of(op); ++index) {
    tcg_gen_ld_i32(pass->word, tcg_env, TRACE_FIELD(results[0].node) + index * stride);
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
    pure ? begin_slow_path(pass, NULL) : hand_over_operands(pass);
    call_with_site(pass, &tracer_before_helper_info, number_argument((uintptr_t)helper));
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
  tcg_gen_ld_i32(pass->nodes[0], tcg_env, shadow_of(temp));
  begin_slow_path(pass, NULL);
  tcg_gen_st_i32(tcg_constant_i32(0), tcg_env, shadow_of(temp));
  call_with_site(pass, &tracer_fix_info,
                 op_argument((struct TraceOp){.operand_width = trace_width(temp)}));
  gen_set_label(pass->skip);
}

static void instrument(struct Pass* pass) {
  const TCGOp* op = pass->op;
  const struct TraceOp state_access = trace_decode_state_access(op);
  if (op->opc == INDEX_op_set_label) {
    memset(pass->concrete, false, sizeof pass->concrete);
  } else if (op->opc == INDEX_op_mov_i32 || op->opc == INDEX_op_mov_i64) {
    instrument_move(pass);
  } else if (op->opc == INDEX_op_brcond_i32 || op->opc == INDEX_op_brcond_i64) {
    instrument_transfer(pass, &tracer_branch_info,
                        trace_decode_condition((TCGCond)op->args[2], operand(op, 0)));
  } else if (op->opc == INDEX_op_call) {
    instrument_helper(pass);
  } else if (op->opc >= INDEX_op_qemu_ld_i32 && op->opc <= INDEX_op_qemu_st_i128) {
    instrument_guest_access(pass);
  } else if (state_access.length != 0) {
    instrument_state_access(pass, state_access);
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
  /* The new labels would end the life of the others. QEMU demotes again those that it can. */
  for (int index = tcg_ctx->nb_globals; index < tcg_ctx->nb_temps; ++index) {
    if (tcg_ctx->temps[index].kind == TEMP_EBB) tcg_ctx->temps[index].kind = TEMP_TB;
  }
  for (unsigned index = 0; index < trace_max_operands; ++index) {
    pass->nodes[index] = tcg_temp_ebb_new_i32();
  }
  pass->any = tcg_temp_ebb_new_i32();
  pass->word = tcg_temp_ebb_new_i32();
  pass->address = tcg_temp_ebb_new_i64();
  pass->wide = tcg_temp_ebb_new_i64();
  pass->cpu = tcg_temp_ebb_new_ptr();

  const uint64_t pc = tcg_ctx->gen_tb->pc;
  const void* function = tracer_function_at(runtime_tracer(), pc);
  tcg_ctx->emit_before_op = QTAILQ_FIRST(&tcg_ctx->ops);
  if (function != NULL) trace_gen_entry(function);
  tcg_gen_st_i64(tcg_constant_i64((int64_t)pc), tcg_env, TRACE_FIELD(new_block));
}

bool braid_gen_symbolic_pass(void) {
  if (!(tcg_ctx->gen_tb->cflags & CF_BRAID_SYMBOLIC)) return false;
  g_assert(guest_base == 0);
  struct Pass pass = {.op = QTAILQ_FIRST(&tcg_ctx->ops), .jump_load = find_jump_load()};
  begin_block(&pass);

  bool in_jump = false; /* From its marker on, an indirect jump is the emulator's own code. */
  for (; pass.op != NULL; pass.op = pass.next) {
    pass.next = QTAILQ_NEXT(pass.op, link);
    pass.count = 0;
    tcg_ctx->emit_before_op = pass.op;
    if (pass.op->opc == INDEX_op_insn_start) {
      pass.site = tracer_site(runtime_tracer(), tcg_get_insn_start_param(pass.op, 0));
      in_jump = false;
    } else if (trace_is_jump_marker(pass.op)) {
      instrument_transfer(&pass, &tracer_fix_info,
                          (struct TraceOp){.operand_width = 64, .feeds_jump = true});
      tcg_op_remove(tcg_ctx, pass.op);
      in_jump = true;
    } else if (!in_jump) {
      instrument(&pass);
    }
  }
  tcg_ctx->emit_before_op = NULL;
  return true;
}
