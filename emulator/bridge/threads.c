/* Switching QEMU's one CPU between the guest's threads. */

#include "threads.h"

#include "qemu_headers.h"

#if defined(TARGET_I386) && !defined(TARGET_X86_64)
#define HAS_TLS_SEGMENTS 1
#endif

struct Context {
  char registers[offsetof(CPUArchState, end_reset_fields)];
  sigset_t signal_mask;
  struct target_sigaltstack alternate_stack;
#ifdef HAS_TLS_SEGMENTS
  /* Linux gives each thread its own entries in the descriptor table, which is in guest memory. */
  uint64_t tls_segments[TARGET_GDT_ENTRY_TLS_ENTRIES];
#endif
};

const size_t bridge_context_size = sizeof(struct Context);

#ifdef TARGET_CLONE_BACKWARDS
const bool bridge_clone_has_tls_first = true;
#else
const bool bridge_clone_has_tls_first = false;
#endif

#ifdef HAS_TLS_SEGMENTS
static abi_ulong tls_segments(void) {
  return cpu_env(thread_cpu)->gdt.base + TARGET_GDT_ENTRY_TLS_MIN * 8;
}
#endif

void bridge_save_context(void* context) {
  struct Context* to = context;
  const TaskState* task = get_task_state(thread_cpu);
  bridge_copy_registers(to->registers, cpu_env(thread_cpu));
  to->signal_mask = task->signal_mask;
  to->alternate_stack = task->sigaltstack_used;
#ifdef HAS_TLS_SEGMENTS
  copy_from_user(to->tls_segments, tls_segments(), sizeof to->tls_segments);
#endif
}

void bridge_load_context(const void* context) {
  const struct Context* from = context;
  TaskState* task = get_task_state(thread_cpu);
  bridge_copy_registers(cpu_env(thread_cpu), from->registers);
  task->sigaltstack_used = from->alternate_stack;
#ifdef HAS_TLS_SEGMENTS
  copy_to_user(tls_segments(), (void*)from->tls_segments, sizeof from->tls_segments);
#endif
  if (memcmp(&task->signal_mask, &from->signal_mask, sizeof(uint64_t)) == 0) return;
  task->signal_mask = from->signal_mask;
  bridge_check_signals();
}

void bridge_become_child(uint64_t stack, const uint64_t* tls) {
  CPUArchState* state = cpu_env(thread_cpu);
  cpu_clone_regs_child(state, (target_ulong)stack, 0);
  if (tls != NULL) cpu_set_tls(state, (target_ulong)*tls);
  get_task_state(thread_cpu)->sigaltstack_used =
      (struct target_sigaltstack){.ss_flags = TARGET_SS_DISABLE};
}

#ifdef TARGET_MIPS
bool bridge_is_spinning(void) { return false; } /* QEMU does not stop for its `pause`. */
#else
bool bridge_is_spinning(void) {
#if defined(TARGET_I386)
  static const uint8_t hint[] = {0xf3, 0x90}; /* pause */
#elif defined(TARGET_AARCH64)
  static const uint8_t hint[] = {0x3f, 0x20, 0x03, 0xd5}; /* yield */
#elif defined(TARGET_ARM)
  static const uint8_t hint[] = {0x10, 0xbf}; /* Thumb's yield */
#endif
  const uint64_t before = bridge_program_counter() - sizeof hint;
  return bridge_can_access(before, sizeof hint, PROT_READ) &&
         memcmp(bridge_host_address(before), hint, sizeof hint) == 0;
}
#endif
