/* What QEMU's `main` does to load a program, for one that takes the place of another. */

#include "programs.h"

#include "qemu_headers.h"

/* clang-format off */
#include <user/cpu_loop.h>
/* clang-format on */

const int64_t bridge_no_result = -QEMU_ESIGRETURN;

static char registers_at_reset[offsetof(CPUArchState, end_reset_fields)];

void bridge_keep_reset_state(void) {
  bridge_copy_registers(registers_at_reset, cpu_env(thread_cpu));
}

bool bridge_can_replace_program(void) {
#ifdef TARGET_I386
  /* After modify_ldt, QEMU has a pointer of its own to that table, which is in guest memory. */
  return cpu_env(thread_cpu)->ldt.base == 0;
#else
  return true;
#endif
}

/* The signals stay blocked on the host until the main loop next looks for one to deliver. */
static void reset_signal_actions(TaskState* task) {
  struct target_sigaction* actions = braid_export_signal_actions();
  for (int signal = 1; signal <= TARGET_NSIG; ++signal) {
    struct target_sigaction* action = &actions[signal - 1];
    if (action->_sa_handler == TARGET_SIG_DFL || action->_sa_handler == TARGET_SIG_IGN) {
      *action = (struct target_sigaction){._sa_handler = action->_sa_handler};
    } else {
      task->signal_pending = 0; /* Or else QEMU would want the call to be made again. */
      do_sigaction(signal, &(struct target_sigaction){._sa_handler = TARGET_SIG_DFL}, NULL, 0);
    }
  }
  task->sigaltstack_used = (struct target_sigaltstack){.ss_flags = TARGET_SS_DISABLE};
}

/* QEMU goes on using the path and the arguments, for the files under /proc. */
static char** keep_command(const char* path, char* const* arguments) {
  static char* kept_path;
  static char** kept_arguments;
  g_free(kept_path);
  g_strfreev(kept_arguments);
  exec_path = kept_path = g_strdup(path);
  return kept_arguments = g_strdupv((char**)arguments);
}

void bridge_load_program(int fd, const char* path, char* const* arguments,
                         char* const* environment) {
  TaskState* task = get_task_state(thread_cpu);
  CPUArchState* state = cpu_env(thread_cpu);
  char** const kept_arguments = keep_command(path, arguments);
  g_autofree char* link = g_strdup_printf("/proc/self/fd/%d", fd);
  const ssize_t length = readlink(link, real_exec_path, PATH_MAX - 1);
  real_exec_path[MAX(length, 0)] = '\0';

  /* The loader reserves a 32-bit guest's whole range, and wants to find it free. */
  if (reserved_va) munmap(bridge_host_address(0), reserved_va + 1);
  bridge_copy_registers(state, registers_at_reset);
  thread_cpu->tcg_cflags &= ~(uint32_t)CF_BRAID_TRAPS;
  *task->info = (struct image_info){0};
  *task->bprm = (struct linux_binprm){0};
  struct target_pt_regs registers = {0};
  if (loader_exec(fd, exec_path, kept_arguments, (char**)environment, &registers, task->info,
                  task->bprm) != 0) {
    _exit(EXIT_FAILURE);
  }
  target_cpu_copy_regs(state, &registers);
  bridge_finish_loading();
  reset_signal_actions(task);
}

/* QEMU has these bits of a block's key for clusters of CPUs, which user mode lacks. */
void bridge_set_code_space(uint8_t space) {
  thread_cpu->tcg_cflags &= ~(uint32_t)CF_CLUSTER_MASK;
  thread_cpu->tcg_cflags |= (uint32_t)space << CF_CLUSTER_SHIFT;
}

uint64_t bridge_heap_start(void) { return get_task_state(thread_cpu)->info->brk; }

void bridge_set_program_break(uint64_t address) {
  *(abi_ulong*)braid_export_brk() = (abi_ulong)address;
}

void bridge_set_page_flags(uint64_t start, uint64_t size, int flags) {
  mmap_lock();
  page_set_flags((abi_ulong)start, (abi_ulong)(start + size - 1), flags | PAGE_RESET);
  mmap_unlock();
}

void bridge_mark_as_code(uint64_t start, uint64_t size) {
  bridge_set_page_flags(start, size, PAGE_VALID | PAGE_READ | PAGE_EXEC);
}
