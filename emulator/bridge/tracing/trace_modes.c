/* The tracer's concrete and symbolic translations of a block, and switching between them (section
 * 3.3 of the Fuzzolic paper). They are never chained together: a switch looks the next block up. */
#include <braid/emulator/bridge/domains.h>

#include "trace_gen.h"

QEMU_BUILD_BUG_ON(sizeof(struct TraceCpu) > sizeof_field(CPUState, braid_tracer));
QEMU_BUILD_BUG_ON(trace_max_temps != TCG_MAX_TEMPS);

void bridge_trace_with(enum TraceVariant variant) {
  thread_cpu->tcg_cflags &= ~(uint32_t)(CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC);
  if (variant == trace_variant_concrete) thread_cpu->tcg_cflags |= CF_BRAID_CONCRETE;
  if (variant == trace_variant_symbolic) thread_cpu->tcg_cflags |= CF_BRAID_SYMBOLIC;
}

struct TraceCpu* bridge_trace_cpu(void) { return (struct TraceCpu*)thread_cpu->braid_tracer; }

uint8_t* bridge_cpu_state(void) { return (uint8_t*)cpu_env(thread_cpu); }

unsigned bridge_register_count(void) { return (unsigned)tcg_ctx->nb_globals; }

struct TraceRegister bridge_register(unsigned number) {
  const TCGTemp* temp = &tcg_ctx->temps[number];
  return (struct TraceRegister){temp->name, (size_t)temp->mem_offset, trace_width(temp)};
}

unsigned bridge_vector_immediate(uint32_t descriptor) { return (unsigned)simd_data(descriptor); }

unsigned bridge_vector_size(uint32_t descriptor) { return (unsigned)simd_oprsz(descriptor); }

unsigned bridge_vector_capacity(uint32_t descriptor) { return (unsigned)simd_maxsz(descriptor); }

/* The helpers. */

static uint32_t enter_function(const void* function, uint64_t pc) {
  if (!tracer_enter(runtime_tracer(), bridge_trace_cpu(), function)) return false;
  cpu_set_pc(thread_cpu, pc); /* A chained jump has not stored it. */
  return true;
}
BRIDGE_HELPER(enter_function, 0, dh_typemask(i32, 0) | dh_typemask(ptr, 1) | dh_typemask(i64, 2));

static void leave_function(void) { tracer_returned(runtime_tracer(), bridge_trace_cpu()); }
BRIDGE_HELPER(leave_function, TCG_CALL_NO_WG, dh_typemask(void, 0));

static void jump_marker(uint64_t target) { (void)target; }
BRIDGE_HELPER(jump_marker, TCG_CALL_NO_RWG, dh_typemask(i64, 1));

/* Code generation. */

static bool translating(uint32_t variants) {
  return tcg_ctx != NULL && tcg_ctx->gen_tb != NULL && (tcg_ctx->gen_tb->cflags & variants);
}

bool braid_gen_uses_vectors(void) { return !translating(CF_BRAID_SYMBOLIC); }

bool trace_is_jump_marker(const TCGOp* op) {
  return op->opc == INDEX_op_call && tcg_call_info((TCGOp*)op) == &jump_marker_info;
}

void trace_gen_entry(const void* function) {
  TCGLabel* stay = gen_new_label();
  TCGv_i32 leave = tcg_temp_new_i32();
  tcg_gen_call2(enter_function, &enter_function_info, tcgv_i32_temp(leave),
                number_argument((uintptr_t)function),
                number_argument(bridge_pointer_to(tcg_ctx->gen_tb)));
  tcg_gen_brcondi_i32(TCG_COND_EQ, leave, 0, stay);
  tcg_gen_lookup_and_goto_ptr();
  gen_set_label(stay);
}

/* The calling context is the XOR of all return addresses, so both call and return toggle it. */
static void gen_toggle_context(TCGv_i32 return_address) {
  TCGv_i32 context = tcg_temp_new_i32();
  tcg_gen_ld_i32(context, tcg_env, TRACE_FIELD(context));
  tcg_gen_xor_i32(context, context, return_address);
  tcg_gen_st_i32(context, tcg_env, TRACE_FIELD(context));
}

void braid_gen_enter_context(uint64_t return_address) {
  bridge_gen_call_made(return_address);
  if (translating(CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC)) {
    gen_toggle_context(tcg_constant_i32((int32_t)return_address));
  }
}

void bridge_gen_traced_jump(TCGv target, bool is_return) {
  if (!translating(CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC)) return;
  TCGv_i64 address = tcg_temp_new_i64();
  tcg_gen_extu_tl_i64(address, target);
  if (translating(CF_BRAID_SYMBOLIC)) {
    tcg_gen_call1(jump_marker, &jump_marker_info, NULL, tcgv_i64_temp(address));
  }
#ifdef TARGET_I386 /* With a link register, any jump may be a return. */
  if (!is_return) return;
#endif

  TCGLabel* ordinary = gen_new_label();
  TCGv_i32 low_half = tcg_temp_new_i32();
  TCGv_i64 awaited = tcg_temp_new_i64();
  tcg_gen_extrl_i64_i32(low_half, address);
  if (is_return) gen_toggle_context(low_half);
  tcg_gen_ld_i64(awaited, tcg_env, TRACE_FIELD(awaited_return));
  tcg_gen_brcond_i64(TCG_COND_NE, address, awaited, ordinary);
  tcg_gen_call0(leave_function, &leave_function_info, NULL);
  tcg_gen_lookup_and_goto_ptr();
  gen_set_label(ordinary);
}
