/* Where a function finds its integer arguments and its return address, and leaves its result. */

#include "heap.h"
#include "qemu_headers.h"

const char bridge_cpu_name[] = TARGET_NAME;
const unsigned bridge_word_size = sizeof(abi_ulong);

static inline uint64_t stack_word(unsigned index) {
  abi_ulong word = 0;
  const abi_ulong address = (abi_ulong)(bridge_stack_pointer() + index * sizeof word);
  return get_user_ual(word, address) == 0 ? word : 0;
}

#define STATE cpu_env(thread_cpu)

#if defined(TARGET_X86_64)
static const int argument_registers[] = {R_EDI, R_ESI, R_EDX, R_ECX, R_R8, R_R9};
#define ARGUMENT(index) STATE->regs[argument_registers[index]]
#define RETURN_ADDRESS stack_word(0)
#elif defined(TARGET_I386)
#define ARGUMENT(index) stack_word(1 + (index))
#define RETURN_ADDRESS stack_word(0)
#elif defined(TARGET_AARCH64)
#define ARGUMENT(index) STATE->xregs[index]
#define RETURN_ADDRESS STATE->xregs[30]
#elif defined(TARGET_ARM)
#define ARGUMENT(index) ((index) < 4 ? STATE->regs[index] : stack_word((index) - 4))
#define RETURN_ADDRESS STATE->regs[14]
#elif defined(TARGET_MIPS)
/* The caller leaves room on the stack for the first four too. */
#define ARGUMENT(index) ((index) < 4 ? STATE->active_tc.gpr[4 + (index)] : stack_word(index))
#define RETURN_ADDRESS STATE->active_tc.gpr[31]
#endif

uint64_t bridge_function_argument(unsigned index) { return ARGUMENT(index); }

uint64_t bridge_return_address(void) { return bridge_code_address(RETURN_ADDRESS); }

uint64_t bridge_returned_function(void) {
  return bridge_code_address(*(const target_ulong*)((char*)STATE + bridge_result_offset));
}

#ifdef TARGET_I386
uint64_t bridge_code_address(uint64_t pointer) { return pointer; }
#else
uint64_t bridge_code_address(uint64_t pointer) { return pointer & ~UINT64_C(1); }
#endif

#if defined(TARGET_I386)
const size_t bridge_result_offset = offsetof(CPUArchState, regs[R_EAX]);
const size_t bridge_program_counter_offset = offsetof(CPUArchState, eip);
#elif defined(TARGET_AARCH64)
const size_t bridge_result_offset = offsetof(CPUArchState, xregs[0]);
const size_t bridge_program_counter_offset = offsetof(CPUArchState, pc);
#elif defined(TARGET_ARM)
const size_t bridge_result_offset = offsetof(CPUArchState, regs[0]);
const size_t bridge_program_counter_offset = offsetof(CPUArchState, regs[15]);
#elif defined(TARGET_MIPS)
const size_t bridge_result_offset = offsetof(CPUArchState, active_tc.gpr[2]);
const size_t bridge_program_counter_offset = offsetof(CPUArchState, active_tc.PC);
#endif

struct BridgeRegisters bridge_registers_after_return(void) {
  struct BridgeRegisters registers = bridge_registers();
  registers.pc = RETURN_ADDRESS;
#ifdef TARGET_I386
  registers.sp += sizeof(abi_ulong);
#endif
  return registers;
}

static inline void set_stack_word(unsigned index, uint64_t value) {
  const abi_ulong word = tswapal((abi_ulong)value);
  copy_to_user((abi_ulong)(bridge_stack_pointer() + index * sizeof word), (void*)&word,
               sizeof word);
}

void bridge_set_argument(unsigned index, uint64_t value) {
#if defined(TARGET_X86_64) || defined(TARGET_AARCH64)
  ARGUMENT(index) = value;
#elif defined(TARGET_I386)
  set_stack_word(1 + index, value);
#elif defined(TARGET_ARM)
  if (index < 4) STATE->regs[index] = (uint32_t)value;
  if (index >= 4) set_stack_word(index - 4, value);
#elif defined(TARGET_MIPS)
  if (index < 4) STATE->active_tc.gpr[4 + index] = (uint32_t)value;
  if (index >= 4) set_stack_word(index, value);
#endif
}

void bridge_leave_function(void) {
  cpu_set_pc(thread_cpu, RETURN_ADDRESS);
#ifdef TARGET_I386
  STATE->regs[R_ESP] += (target_ulong)sizeof(abi_ulong);
#endif
}

/* This runs just before the jump, so the state is as at the callee's entry, even in a tail call. */
static void log_call(void) {
#ifdef TARGET_X86_64
  /* This saves a search of all mappings for every call. */
  const uint64_t top = STATE->regs[R_ESP];
  const bool is_there = top % sizeof top == 0 && (bridge_cached_protection(top) & PROT_READ);
  const uint64_t return_address = is_there ? *(uint64_t*)g2h_untagged(top) : RETURN_ADDRESS;
#else
  const uint64_t return_address = bridge_return_address();
#endif
  runtime_called(return_address, ARGUMENT(0), ARGUMENT(1), ARGUMENT(2));
}
BRIDGE_HELPER(log_call, TCG_CALL_NO_WG, dh_typemask(void, 0));

void braid_gen_call(uint64_t pc, bool indirect) {
  if ((tcg_ctx->gen_tb->cflags & CF_BRAID_WATCH) &&
      (indirect || runtime_covered_location(pc) != 0)) {
    TCGLabel* skip = bridge_gen_unless_calls_watched();
    tcg_gen_call0(log_call, &log_call_info, NULL);
    gen_set_label(skip);
  }
}
