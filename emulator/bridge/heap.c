/* --check-heap in translated code. Before each access, a test of the bytes' poison bits branches to
 * the end of the block if one is set. That path never rejoins, so the main path needs no label, and
 * TCG can keep the guest's registers in the host's. */

#include "heap.h"

#include <braid/emulator/bridge/tracing/trace_gen.h>

static struct {
  uint64_t start;
  uint64_t size;
  const uint8_t* poison;
} arena;

void bridge_check_heap(uint64_t start, uint64_t size, const uint8_t* poison) {
  arena.start = start;
  arena.size = size;
  arena.poison = poison;
}

bool bridge_checks_heap(void) { return arena.poison != NULL; }

/* By the low bits of an instruction's address: -1 if it is excused, and otherwise 0. */
static int8_t excused[1 << 16];

void bridge_excuse_accesses(uint64_t pc) { excused[pc % sizeof excused] = -1; }
void bridge_excuse_nothing(void) { memset(excused, 0, sizeof excused); }

/* Traced runs are not checked. Each input that the solver finds is run again, and checked then. */
static bool is_traced(void) {
  return tcg_ctx->gen_tb->cflags & (CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC);
}

/* The instruction's address for a helper, since translated code does not keep pc current. */
static uint64_t pointer_to_instruction(uint64_t pc) {
  return pc + (bridge_pointer_to(tcg_ctx->gen_tb) - tcg_ctx->gen_tb->pc);
}

static TCGTemp* instruction_argument(uint64_t pc) {
  return number_argument(pointer_to_instruction(pc));
}

/* The C library's functions. */

static const int64_t left_to_library = -1;

static int64_t call_allocator(const void* site, uint64_t pc) {
  cpu_set_pc(thread_cpu, pc);
  uint64_t result = 0;
  if (!runtime_heap_call(site, &result)) return left_to_library;
  bridge_leave_function();
  return (int64_t)result;
}
BRIDGE_HELPER(call_allocator, 0, dh_typemask(i64, 0) | dh_typemask(i64, 1) | dh_typemask(i64, 2));

static void check_arguments(const void* site, uint64_t pc) {
  cpu_set_pc(thread_cpu, pc);
  runtime_heap_check_arguments(site);
}
BRIDGE_HELPER(check_arguments, 0, dh_typemask(i64, 1) | dh_typemask(i64, 2));

/* The result and the return are generated as ordinary ops, so that the tracer sees them. */
static void gen_allocation(const void* site, uint64_t pc) {
  TCGLabel* library = gen_new_label();
  TCGv_i64 value = tcg_temp_new_i64();
  tcg_gen_call2(call_allocator, &call_allocator_info, tcgv_i64_temp(value),
                number_argument((uintptr_t)site), instruction_argument(pc));
  tcg_gen_brcondi_i64(TCG_COND_EQ, value, left_to_library, library);
  tcg_gen_trunc_i64_tl(bridge_register_at(bridge_result_offset), value);
  braid_gen_indirect_jump(pc, bridge_register_at(bridge_program_counter_offset), true);
  gen_set_label(library);
}

void bridge_gen_heap_site(uint64_t pc) {
  bool allocates = false;
  const void* site = arena.poison != NULL ? runtime_heap_site(pc, &allocates) : NULL;
  if (site == NULL) return;
  if (allocates) {
    gen_allocation(site, pc);
  } else if (!is_traced()) {
    tcg_gen_call2(check_arguments, &check_arguments_info, NULL, number_argument((uintptr_t)site),
                  instruction_argument(pc));
  }
}

/* Accesses. */

/* `first` and `second` are the rest of the instruction's state, which only its block knows. */
static void bad_access(const TranslationBlock* block, uint64_t pc, uint64_t first, uint64_t second,
                       uint64_t address, uint64_t size, uint64_t writes) {
  const uint64_t pointer = pc + (bridge_pointer_to(block) - block->pc);
  const uint64_t state[] = {pc, first, second};
  cpu_set_pc(thread_cpu, pointer);
  thread_cpu->cc->tcg_ops->restore_state_to_opc(thread_cpu, block, state);
  runtime_heap_bad_access(pointer, address, (unsigned)size, writes);
  bridge_abandon_block(); /* The instruction is excused now, and runs again. */
}
BRIDGE_HELPER(bad_access, TCG_CALL_NO_RETURN,
              dh_typemask(i64, 1) | dh_typemask(i64, 2) | dh_typemask(i64, 3) |
                  dh_typemask(i64, 4) | dh_typemask(i64, 5) | dh_typemask(i64, 6) |
                  dh_typemask(i64, 7));

struct Pass {
  uint64_t state[3]; /* As QEMU records it for a fault. The first is the instruction's address. */
  bool in_c_library;
  bool in_aligned_load;
  TCGv_i64 address;
  TCGv_i64 bit;
  TCGv_i64 bits;
};

/* How many bytes of an access have to be within a block. */
static unsigned checked_size(struct Pass* pass, const TCGOp* op) {
  const MemOp access = get_memop((MemOpIdx)op->args[results_of(op) + operands_of(op)]);
  const unsigned size = memop_size(access);
#ifdef TARGET_MIPS
  /* lwl and lwr load their own byte, and then the aligned word around it. */
  pass->in_aligned_load |= size == 1;
#endif
  if (results_of(op) == 0 || size == 1) return size;
  /* The C library's string functions overread on purpose. Their arguments are checked instead. */
  if (pass->in_c_library || pass->in_aligned_load) return 0;
#ifdef TARGET_I386
  /* An aligned vector load cannot cross a page, so code may overread with it on purpose. */
  pass->in_aligned_load = memop_alignment_bits(access) >= MO_128;
#endif
  return pass->in_aligned_load ? 1 : size;
}

static void gen_check(const struct Pass* pass, TCGOp* op, unsigned size) {
  TCGTemp* address = operand(op, operands_of(op) - 1);
  TCGLabel* poisoned = gen_new_label();
  tcg_ctx->emit_before_op = op;
  if (address->type == TCG_TYPE_I32) {
    tcg_gen_extu_i32_i64(pass->address, temp_tcgv_i32(address));
  } else {
    tcg_gen_mov_i64(pass->address, temp_tcgv_i64(address));
  }
  tcg_gen_subi_i64(pass->bit, pass->address, (int64_t)arena.start);
  tcg_gen_umin_i64(pass->bit, pass->bit, tcg_constant_i64((int64_t)arena.size));
  tcg_gen_shri_i64(pass->bits, pass->bit, 3);
  tcg_gen_addi_i64(pass->bits, pass->bits, (intptr_t)arena.poison);
  tcg_gen_ld32u_i64(pass->bits, (TCGv_ptr)pass->bits, 0);
  /* The C library's strspn reads the four bytes of a word one by one, before it looks at any. */
  const bool by_word = pass->in_c_library && results_of(op) > 0;
  tcg_gen_andi_i64(pass->bit, pass->bit, by_word ? 4 : 7);
  tcg_gen_shr_i64(pass->bits, pass->bits, pass->bit);
  const int8_t* excuse = &excused[pointer_to_instruction(pass->state[0]) % sizeof excused];
  tcg_gen_ld8s_i64(pass->bit, tcg_constant_ptr(excuse), 0);
  tcg_gen_andc_i64(pass->bits, pass->bits, pass->bit);
  tcg_gen_brcondi_i64(TCG_COND_TSTNE, pass->bits, (1 << size) - 1, poisoned);

  tcg_ctx->emit_before_op = NULL;
  gen_set_label(poisoned);
  tcg_gen_call7(bad_access, &bad_access_info, NULL, number_argument((uintptr_t)tcg_ctx->gen_tb),
                number_argument(pass->state[0]), number_argument(pass->state[1]),
                number_argument(pass->state[2]), tcgv_i64_temp(pass->address),
                number_argument(size), number_argument(results_of(op) == 0));
}

bool bridge_gen_heap_checks(void) {
  if (arena.poison == NULL || is_traced()) return false;
  /* Temporaries that the front end has freed may still be live where the checks are inserted. */
  tcg_temp_ebb_reset_freed(tcg_ctx);
  struct Pass pass = {.in_c_library = runtime_may_overread(tcg_ctx->gen_tb->pc),
                      .address = tcg_temp_new_i64(),
                      .bit = tcg_temp_ebb_new_i64(),
                      .bits = tcg_temp_ebb_new_i64()};
  for (TCGOp* op = QTAILQ_FIRST(&tcg_ctx->ops); op != NULL; op = QTAILQ_NEXT(op, link)) {
    if (op->opc == INDEX_op_insn_start) {
      for (int word = 0; word < tcg_ctx->insn_start_words; ++word) {
        pass.state[word] = tcg_get_insn_start_param(op, word);
      }
      pass.in_aligned_load = false;
    } else if (is_guest_access(op)) {
      const unsigned size = checked_size(&pass, op);
      if (size > 0) gen_check(&pass, op, size);
    }
  }
  return true;
}
