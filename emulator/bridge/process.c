/* The guest's state outside its memory. */

#include <braid/emulator/bridge/tracing/tracer.h>

#include "programs.h"
#include "qemu_headers.h"

const int64_t bridge_restart = -QEMU_ERESTARTSYS;

enum { first_stack_size = 8 << 20 };
static uint64_t stack_top;

static struct {
  char registers[offsetof(CPUArchState, end_reset_fields)];
  TaskState task;
  struct target_sigaction signal_actions[TARGET_NSIG];
  abi_ulong program_break;
  TargetFdTrans** descriptor_types;
  unsigned descriptor_count;
} saved;

void bridge_before_load(void) {
  elf_et_dyn_base = (abi_ulong)bridge_layout.program;
  guest_base = bridge_layout.on_host;
  have_guest_base = true;
  /* QEMU adopts a larger RLIMIT_STACK even if it does not fit. The runtime applies it instead. */
  guest_stack_size = MIN(guest_stack_size, first_stack_size);
  /* Otherwise every fork would start a thread, to free memory that the runtime frees itself. */
  rcu_disable_atfork();
  bridge_keep_reset_state();
  bridge_set_code_space(0);
}

#if defined(TARGET_I386) && !defined(TARGET_X86_64)
/* QEMU's prebuilt vDSO describes a signal's frame without allowing for the return address that the
 * handler has popped. A program that unwinds through one, as pthread_cancel does, would crash. */
static void mend_signal_frames(void) {
  static const char* const rules[][2] = {
      {"\x0c\x04\x44\x88\x01", "\x0c\x04\x40\x88\x01"},                 /* CFA is esp + 64. */
      {"\x42\x0e\x40\x47\x0e\xe0\x01", "\x42\x0e\x3c\x47\x0e\xdc\x01"}, /* Then 60, and 220. */
  };
  const abi_ulong vdso = get_task_state(thread_cpu)->info->vdso;
  if (vdso == 0) return;
  const int protection = page_get_flags(vdso) & PAGE_RWX;
  target_mprotect(vdso, TARGET_PAGE_SIZE, PROT_READ | PROT_WRITE);
  for (size_t index = 0; index < ARRAY_SIZE(rules); ++index) {
    const size_t size = strlen(rules[index][0]);
    void* wrong = memmem(g2h_untagged(vdso), TARGET_PAGE_SIZE, rules[index][0], size);
    if (wrong != NULL) memcpy(wrong, rules[index][1], size);
  }
  target_mprotect(vdso, TARGET_PAGE_SIZE, protection);
}
#else
static void mend_signal_frames(void) {}
#endif

/* As under Linux, an overflow of the program's data faults before it reaches the heap. */
static void place_heap(void) {
  enum { gap = 16 << 20 };
  struct image_info* image = get_task_state(thread_cpu)->info;
  image->brk += gap;
  target_set_brk(image->brk);
}

void bridge_finish_loading(void) {
  place_heap();
  mend_signal_frames();
  stack_top = bridge_stack_bottom() + guest_stack_size;
}

void bridge_after_load(void) {
  bridge_finish_loading();
#ifdef TARGET_I386
  bridge_use_host_vectors();
  bridge_watch_floats();
  bridge_watch_float_masks();
#endif
  /* Blocks need no check for interrupts, because the fuel check on loops does that. */
  thread_cpu->tcg_cflags |= CF_NOIRQ;
}

void bridge_start_handler(void) {
#ifdef TARGET_I386
  bridge_reset_floats();
#endif
}

bool bridge_use_atomics(bool atomic) {
  const bool before = (thread_cpu->tcg_cflags & CF_PARALLEL) != 0;
  thread_cpu->tcg_cflags &= ~(uint32_t)CF_PARALLEL;
  thread_cpu->tcg_cflags |= atomic ? CF_PARALLEL : 0;
  return before;
}

uint64_t bridge_entry_point(void) {
  /* QEMU keeps only the loader's entry point, but has told the guest of the program's. */
  const struct image_info* image = get_task_state(thread_cpu)->info;
  for (const abi_ulong* pair = g2h_untagged(image->saved_auxv); pair[0] != AT_NULL; pair += 2) {
    if (tswapal(pair[0]) == AT_ENTRY) return bridge_code_address(tswapal(pair[1]));
  }
  return bridge_code_address(image->entry);
}

uint64_t bridge_program_counter(void) { return thread_cpu->cc->get_pc(thread_cpu); }

uint64_t bridge_stack_pointer(void) { return get_sp_from_cpustate(cpu_env(thread_cpu)); }

uint64_t bridge_stack_top(void) { return stack_top; }

uint64_t bridge_stack_bottom(void) { return get_task_state(thread_cpu)->info->stack_limit; }

void bridge_set_stack_bottom(uint64_t bottom) {
  get_task_state(thread_cpu)->info->stack_limit = (abi_ulong)bottom;
}

uint64_t bridge_environment_start(void) { return get_task_state(thread_cpu)->info->env_strings; }

uint64_t bridge_environment_end(void) { return get_task_state(thread_cpu)->info->file_string; }

uint64_t bridge_signal_stack_bottom(void) {
  if (!on_sig_stack((abi_ulong)bridge_stack_pointer())) return 0;
  return get_task_state(thread_cpu)->sigaltstack_used.ss_sp;
}

uint64_t bridge_argument_from_end(unsigned position) {
  const struct image_info* image = get_task_state(thread_cpu)->info;
  const abi_ulong* arguments = g2h_untagged(image->argv);
  return tswapal(arguments[(unsigned)image->argc - 1 - position]);
}

/* The loader has kept pointers to the environment and the auxiliary vector, which follow `argv`. So
 * the program gets a shorter copy of all three, further down the stack. */
void bridge_drop_empty_arguments(unsigned last) {
  const struct image_info* image = get_task_state(thread_cpu)->info;
  const abi_ulong* words = g2h_untagged(image->argv);
  const size_t count = (image->saved_auxv + image->auxv_len - image->argv) / sizeof *words;
  const size_t arguments = (size_t)image->argc;
  const abi_ulong pointer =
      (abi_ulong)ROUND_DOWN(bridge_stack_pointer() - (1 + count) * sizeof *words, 16);

  abi_ulong* copy = g2h_untagged(pointer);
  size_t dropped = 0;
  for (size_t index = 0; index < count; ++index) {
    const bool may_go = index < arguments && index + last >= arguments;
    if (may_go && *(const char*)g2h_untagged(tswapal(words[index])) == 0) {
      ++dropped;
    } else {
      copy[1 + index - dropped] = words[index];
    }
  }
  copy[0] = tswapal((abi_ulong)(arguments - dropped));
  *(target_ulong*)((char*)cpu_env(thread_cpu) + bridge_stack_pointer_offset()) = pointer;
}

const char* bridge_program_name(void) { return exec_path; }

const char* bridge_program_path(void) { return real_exec_path; }

/* Most of the state is a matrix unit that the emulated CPU lacks. */
#if defined(TARGET_AARCH64)
#define UNUSED_MATRIX zarray
#elif defined(TARGET_X86_64)
#define UNUSED_MATRIX xtiledata
#endif

void bridge_copy_registers(void* to, const void* from) {
#ifdef UNUSED_MATRIX
  const size_t start = offsetof(CPUArchState, UNUSED_MATRIX);
  const size_t end = endof(CPUArchState, UNUSED_MATRIX);
  memcpy(to, from, start);
  memcpy((char*)to + end, (const char*)from + end, sizeof saved.registers - end);
#else
  memcpy(to, from, sizeof saved.registers);
#endif
}

void bridge_save_state(void) {
  bridge_copy_registers(saved.registers, cpu_env(thread_cpu));
  saved.task = *get_task_state(thread_cpu);
  memcpy(saved.signal_actions, braid_export_signal_actions(), sizeof saved.signal_actions);
  saved.program_break = *(abi_ulong*)braid_export_brk();
  saved.descriptor_types =
      g_memdup2((void*)target_fd_trans, target_fd_max * sizeof *target_fd_trans);
  saved.descriptor_count = target_fd_max;
}

void bridge_restore_state(void) {
  TaskState* task = get_task_state(thread_cpu);
  saved.task.ts_tid = task->ts_tid;
  *task = saved.task;
  bridge_copy_registers(cpu_env(thread_cpu), saved.registers);
  memcpy(braid_export_signal_actions(), saved.signal_actions, sizeof saved.signal_actions);
  *(abi_ulong*)braid_export_brk() = saved.program_break;
  thread_cpu->cflags_next_tb = UINT32_MAX;
  for (unsigned fd = 0; fd < target_fd_max; ++fd) {
    target_fd_trans[fd] = fd < saved.descriptor_count ? saved.descriptor_types[fd] : NULL;
  }
}

void bridge_note_eventfd(int fd) { fd_trans_register(fd, &target_eventfd_trans); }

void bridge_note_duplicate(int fd, int copy) { fd_trans_dup(fd, copy); }

void bridge_note_closed(int fd) { fd_trans_unregister(fd); }

pid_t bridge_fork(void) {
  fork_start();
  const pid_t child = fork();
  fork_end(child);
  return child;
}
