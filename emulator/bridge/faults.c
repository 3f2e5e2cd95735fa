/* Reads the registers and the details of a fault from each guest CPU's state. */

#include "faults.h"

#include "qemu_headers.h"

enum { write_not_read = 1 << 11 }; /* In ARM's fault status. */

static struct {
  uint64_t from;
  uint64_t to;
} last_jump;

struct BridgeRegisters bridge_registers(void) {
  const CPUArchState* state = cpu_env(thread_cpu);
#if defined(TARGET_I386)
  return (struct BridgeRegisters){state->eip, state->regs[R_ESP], state->regs[R_EBP], 0};
#elif defined(TARGET_AARCH64)
  return (struct BridgeRegisters){state->pc, state->xregs[31], state->xregs[29], state->xregs[30]};
#elif defined(TARGET_ARM)
  return (struct BridgeRegisters){state->regs[15] | state->thumb, state->regs[13],
                                  state->regs[state->thumb ? 7 : 11], state->regs[14]};
#elif defined(TARGET_MIPS)
  const TCState* own = &state->active_tc;
  return (struct BridgeRegisters){own->PC | extract32(state->hflags, MIPS_HFLAG_M16_SHIFT, 1),
                                  own->gpr[29], own->gpr[30], own->gpr[31]};
#endif
}

uint64_t bridge_vdso(void) { return get_task_state(thread_cpu)->info->vdso; }

static bool fault_was_a_write(void) {
#if defined(TARGET_I386)
  return cpu_env(thread_cpu)->error_code & PG_ERROR_W_MASK;
#elif defined(TARGET_ARM)
  return cpu_env(thread_cpu)->exception.fsr & write_not_read;
#elif defined(TARGET_MIPS)
  return cpu_env(thread_cpu)->error_code == MMU_DATA_STORE;
#endif
}

void bridge_raise_write_fault(uint64_t address) {
#if defined(TARGET_I386)
  cpu_env(thread_cpu)->error_code = PG_ERROR_W_MASK | PG_ERROR_U_MASK;
#elif defined(TARGET_ARM)
  cpu_env(thread_cpu)->exception.fsr |= write_not_read;
#elif defined(TARGET_MIPS)
  cpu_env(thread_cpu)->error_code = MMU_DATA_STORE;
#endif
  force_sig_fault(TARGET_SIGSEGV,
                  bridge_is_mapped(address) ? TARGET_SEGV_ACCERR : TARGET_SEGV_MAPERR,
                  (abi_ulong)address);
}

void bridge_note_interruption(struct BridgeInterruption* interruption) {
  const TaskState* task = get_task_state(thread_cpu);
  if (!task->signal_pending) return;
  *interruption = (struct BridgeInterruption){.registers = bridge_registers()};
  if (!task->sync_signal.pending) return;

  const target_siginfo_t* info = &task->sync_signal.info;
  interruption->is_fault = true;
  interruption->has_address = info->si_code >> 16 == QEMU_SI_FAULT;
  interruption->writes = interruption->has_address && fault_was_a_write();
  interruption->address = info->_sifields._sigfault._addr;
  interruption->jump = last_jump.to == bridge_program_counter() ? last_jump.from : 0;
}

void bridge_note_jump(uint64_t from, uint64_t to) {
  last_jump.from = from;
  last_jump.to = to;
}
