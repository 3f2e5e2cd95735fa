/* The runtime queues the guest's signals and chooses when to deliver them. QEMU keeps the handlers
 * and the current thread's mask, and builds the frames. */

#include "qemu_headers.h"
#include "threads.h"

static struct target_sigaction* action_of(int signal) {
  return (struct target_sigaction*)braid_export_signal_actions() + signal - 1;
}

static sigset_t on_host(uint64_t signals) {
  target_sigset_t guest;
  sigset_t host;
  memcpy(&guest, &signals, sizeof guest);
  target_to_host_sigset_internal(&host, &guest);
  return host;
}

enum BridgeDisposition bridge_disposition(int signal) {
  const struct target_sigaction* action = action_of(signal);
  if (action->_sa_handler == TARGET_SIG_DFL) return bridge_signal_default;
  if (action->_sa_handler == TARGET_SIG_IGN) return bridge_signal_ignored;
  return action->sa_flags & TARGET_SA_RESTART ? bridge_signal_handled_with_restart
                                              : bridge_signal_handled;
}

bool bridge_ignores_stops(void) {
  return (action_of(TARGET_SIGCHLD)->sa_flags & TARGET_SA_NOCLDSTOP) != 0;
}

bool bridge_ignores_children(void) {
  const struct target_sigaction* action = action_of(TARGET_SIGCHLD);
  return action->_sa_handler == TARGET_SIG_IGN || (action->sa_flags & TARGET_SA_NOCLDWAIT) != 0;
}

uint64_t bridge_blocked_signals(void) {
  target_sigset_t guest;
  uint64_t signals;
  host_to_target_sigset_internal(&guest, &get_task_state(thread_cpu)->signal_mask);
  memcpy(&signals, &guest, sizeof signals);
  return signals;
}

uint64_t bridge_blocked_by_handler(int signal) {
  const struct target_sigaction* action = action_of(signal);
  uint64_t blocked;
  memcpy(&blocked, &action->sa_mask, sizeof blocked);
  return action->sa_flags & TARGET_SA_NODEFER ? blocked : blocked | UINT64_C(1) << (signal - 1);
}

int bridge_host_signal(int signal) {
  const int host = target_to_host_signal(signal);
  return host < _NSIG ? host : 0;
}

void bridge_interrupt(void) {
  get_task_state(thread_cpu)->signal_pending = 1;
  block_signals();
}

void bridge_enter_handler(const void* info, const uint64_t* mask) {
  TaskState* task = get_task_state(thread_cpu);
  target_siginfo_t copy;
  memcpy(&copy, info, sizeof copy);
  const int signal = copy.si_signo;
  struct target_sigaction* action = action_of(signal);

  target_sigset_t before;
  host_to_target_sigset_internal(&before, &task->signal_mask);
  const uint64_t blocked = mask != NULL ? *mask : bridge_blocked_signals();
  task->signal_mask = on_host(blocked | bridge_blocked_by_handler(signal));

#ifdef TARGET_ARCH_HAS_SETUP_FRAME
  if ((action->sa_flags & TARGET_SA_SIGINFO) == 0) {
    setup_frame(signal, action, &before, cpu_env(thread_cpu));
  } else
#endif
    setup_rt_frame(signal, action, &copy, &before, cpu_env(thread_cpu));
  braid_hook_signal_delivered(signal, false);
  if (action->sa_flags & TARGET_SA_RESETHAND) action->_sa_handler = TARGET_SIG_DFL;
}

/* QEMU puts a SIGBUS that an instruction has raised here too, and that cannot wait. */
void bridge_take_host_signals(void) {
  struct emulated_sigtable* table = get_task_state(thread_cpu)->sigtab;
  for (struct emulated_sigtable* each = table; each < table + TARGET_NSIG; ++each) {
    if (each->pending == 0 || each->pending == TARGET_SIGBUS) continue;
    each->pending = 0;
    each->info.si_code = sextract32((uint32_t)each->info.si_code, 0, 16);
    runtime_host_signal(&each->info);
  }
}

void bridge_wait_on_host(struct pollfd* descriptors, size_t count, const struct timespec* timeout,
                         uint64_t blocked) {
  const sigset_t mask = on_host(blocked);
  if (block_signals() == 0) ppoll(descriptors, count, timeout, &mask);
  bridge_check_signals();
}

void bridge_check_signals(void) {
  get_task_state(thread_cpu)->signal_pending = 1;
  process_pending_signals(cpu_env(thread_cpu));
}
