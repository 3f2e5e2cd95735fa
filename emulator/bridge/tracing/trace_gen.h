/* What the files that generate code for the tracer share. */
#ifndef BRAID_BRIDGE_TRACE_GEN_H
#define BRAID_BRIDGE_TRACE_GEN_H

#include <braid/emulator/bridge/qemu_headers.h>

#include "tracer.h"

/* The offset of a field of this CPU's TraceCpu from tcg_env. */
#define TRACE_FIELD(field)                                                                     \
  ((intptr_t)(offsetof(ArchCPU, parent_obj.braid_tracer) + offsetof(struct TraceCpu, field)) - \
   (intptr_t)offsetof(ArchCPU, env))

/* The types of the two arguments that the tracer's functions start with. */
#define TRACE_ARGUMENTS (dh_typemask(ptr, 1) | dh_typemask(ptr, 2))

static inline TCGTemp* tracer_argument(void) {
  return tcgv_ptr_temp(tcg_constant_ptr(runtime_tracer()));
}

static inline TCGTemp* number_argument(uint64_t number) {
  return tcgv_i64_temp(tcg_constant_i64((int64_t)number));
}

/* trace_decode.c */

/* Decodes the op for its result at `position`. The kind is trace_unknown if there is no model. */
struct TraceOp trace_decode_computation(const TCGOp* op, unsigned position);
struct TraceOp trace_decode_condition(TCGCond condition, const TCGTemp* operand);

/* Decodes an access to memory or to the CPU's state. The length is 0 for any other op. */
struct TraceOp trace_decode_access(const TCGOp* op);

/* trace_idioms.c: sequences of ops that the tracer can handle as one. */

/* Whether, from `op` to the next label, `temp` is used only as the whole data of stores. */
bool trace_is_only_stored(const TCGOp* op, const TCGTemp* temp);

/* The constant that `op` adds, if its sum is used only as the address of accesses. Otherwise 0. */
int16_t trace_displacement(const TCGOp* op);

/* The next op, if it is the only user of `op`'s result and keeps only the low half. Else null. */
TCGOp* trace_narrowing(const TCGOp* op);

/* Whether `op` loads two words that go only to the CPU's state. If so, sets their offset there. */
bool trace_is_copy_in(const TCGOp* op, intptr_t* offset);
/* The guest store that alone uses the two words of state that `op` and the next load, or null. */
TCGOp* trace_copy_out_after(const TCGOp* op);

static inline bool is_guest_access(const TCGOp* op) {
  return op->opc >= INDEX_op_qemu_ld_i32 && op->opc <= INDEX_op_qemu_st_i128;
}

static inline unsigned results_of(const TCGOp* op) {
  return op->opc == INDEX_op_call ? TCGOP_CALLO(op) : tcg_op_defs[op->opc].nb_oargs;
}

static inline unsigned operands_of(const TCGOp* op) {
  return op->opc == INDEX_op_call ? TCGOP_CALLI(op) : tcg_op_defs[op->opc].nb_iargs;
}

static inline TCGTemp* result(const TCGOp* op, unsigned index) { return arg_temp(op->args[index]); }

static inline TCGTemp* operand(const TCGOp* op, unsigned index) {
  return arg_temp(op->args[results_of(op) + index]);
}

static inline uint8_t trace_width(const TCGTemp* temp) {
  return temp->type == TCG_TYPE_I32 ? 32 : 64;
}

/* trace_stubs.c */

/* Returns a nearby stub that jumps to `function`, or `function` itself if there is none. */
void* trace_stub_for(void* function);

/* trace_modes.c */

/* Generates the call to the tracer at the start of a function that changes the analysis mode. */
void trace_gen_entry(const void* function);

/* A jump marker is a dummy call that shows the pass an indirect jump's target. */
bool trace_is_jump_marker(const TCGOp* op);

#endif
