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

/* The op that gives the result at that position. Its kind is trace_unknown if there is no model. */
struct TraceOp trace_decode_computation(const TCGOp* op, unsigned position);
struct TraceOp trace_decode_condition(TCGCond condition, const TCGTemp* operand);

/* For an access to memory or to the CPU's state. Its length is 0 if the op is none. */
struct TraceOp trace_decode_access(const TCGOp* op);

/* trace_idioms.c: neighbouring ops that the tracer can take as one. */

/* Whether a temporary that ends at the next label is from here on only stored, whole. */
bool trace_is_only_stored(const TCGOp* op, const TCGTemp* temp);

/* The constant that `op` adds, if its sum is used only as the address of accesses. Otherwise 0. */
int16_t trace_displacement(const TCGOp* op);

/* The next op, if `op` gives its result to no other and that keeps only the low half. */
TCGOp* trace_narrowing(const TCGOp* op);

/* The offset in the CPU's state to which a load of two words goes, if it goes nowhere else... */
bool trace_is_copy_in(const TCGOp* op, intptr_t* offset);
/* ...and the store of two words that `op` and the next op read from there. */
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

/* What translated code should call in order to reach a function. */
void* trace_stub_for(void* function);

/* trace_modes.c */

/* At the start of a block, if a function that changes the mode starts there. */
void trace_gen_entry(const void* function);

/* A call that stands for an indirect jump to its operand until the pass replaces it. */
bool trace_is_jump_marker(const TCGOp* op);

#endif
