/* The runtime queues the guest's signals and chooses when to deliver them. QEMU keeps the handlers
 * and the current thread's mask, and builds the frames. */

#include "constants.h"
#include "qemu_headers.h"
#include "threads.h"

static struct target_sigaction* action_of(int signal) {
  struct target_sigaction* actions = braid_export_signal_actions();
  return &actions[bridge_for_guest(bridge_signals, signal) - 1];
}

/* Between the byte order of the guest's memory, and the one in which QEMU works. A big-endian
 * guest's sets and siginfo have only fields of 32 bits. */
static void swap_words(void* words, size_t size) {
  QEMU_BUILD_BUG_ON(TARGET_BIG_ENDIAN && TARGET_ABI_BITS != 32);
  for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
    stl_he_p((char*)words + at, (uint32_t)ldl_p((char*)words + at));
  }
}

/* Only the first 31 signals differ between CPUs. */
static BridgeSignals renumbered(BridgeSignals signals, int (*convert)(enum BridgeConstants, int)) {
  return signals >> 32 << 32 | (uint32_t)convert(bridge_signal_bits, (int)signals);
}

static BridgeSignals set_for_runtime(target_sigset_t guest) {
  BridgeSignals signals = 0;
  memcpy(&signals, &guest, sizeof guest);
  return renumbered(signals, bridge_for_host);
}

static target_sigset_t set_for_guest(BridgeSignals signals) {
  target_sigset_t guest;
  signals = renumbered(signals, bridge_for_guest);
  memcpy(&guest, &signals, sizeof guest);
  return guest;
}

static sigset_t on_host(BridgeSignals signals) {
  const target_sigset_t guest = set_for_guest(signals);
  sigset_t host;
  target_to_host_sigset_internal(&host, &guest);
  return host;
}

bool bridge_load_signals(uint64_t address, BridgeSignals* signals) {
  target_sigset_t guest;
  if (copy_from_user(&guest, (abi_ulong)address, sizeof guest) != 0) return false;
  swap_words(&guest, sizeof guest);
  *signals = set_for_runtime(guest);
  return true;
}

bool bridge_store_signals(uint64_t address, BridgeSignals signals) {
  target_sigset_t guest = set_for_guest(signals);
  swap_words(&guest, sizeof guest);
  return copy_to_user((abi_ulong)address, &guest, sizeof guest) == 0;
}

/* How a siginfo_t starts on the host. MIPS has the last two the other way round. */
struct Preamble {
  int signal, error, code;
};

/* Of a child that has not exited, the status is a signal. */
static void renumber_status(target_siginfo_t* info, int (*convert)(enum BridgeConstants, int)) {
  if (info->si_signo != TARGET_SIGCHLD || info->si_code <= CLD_EXITED) return;
  info->_sifields._sigchld._status = convert(bridge_signals, info->_sifields._sigchld._status);
}

static void info_for_runtime(target_siginfo_t guest, void* info) {
  const struct Preamble start = {bridge_for_host(bridge_signals, guest.si_signo), guest.si_errno,
                                 bridge_for_host(bridge_signal_codes, guest.si_code)};
  renumber_status(&guest, bridge_for_host);
  memcpy(info, &guest, sizeof guest);
  memcpy(info, &start, sizeof start);
}

/* It is ready for the guest's memory. */
static target_siginfo_t info_for_guest(const void* info) {
  const struct Preamble* start = info;
  target_siginfo_t guest;
  memcpy(&guest, info, sizeof guest);
  guest.si_signo = bridge_for_guest(bridge_signals, start->signal);
  guest.si_errno = start->error;
  guest.si_code = bridge_for_guest(bridge_signal_codes, start->code);
  renumber_status(&guest, bridge_for_guest);
  swap_words(&guest, sizeof guest);
  return guest;
}

bool bridge_load_siginfo(uint64_t address, void* info) {
  target_siginfo_t guest;
  if (copy_from_user(&guest, (abi_ulong)address, sizeof guest) != 0) return false;
  swap_words(&guest, sizeof guest);
  info_for_runtime(guest, info);
  return true;
}

bool bridge_store_siginfo(uint64_t address, const void* info) {
  target_siginfo_t guest = info_for_guest(info);
  return copy_to_user((abi_ulong)address, &guest, sizeof guest) == 0;
}

enum BridgeDisposition bridge_disposition(int signal) {
  const struct target_sigaction* action = action_of(signal);
  if (action->_sa_handler == TARGET_SIG_DFL) return bridge_signal_default;
  if (action->_sa_handler == TARGET_SIG_IGN) return bridge_signal_ignored;
  return action->sa_flags & TARGET_SA_RESTART ? bridge_signal_handled_with_restart
                                              : bridge_signal_handled;
}

bool bridge_ignores_stops(void) {
  return (action_of(SIGCHLD)->sa_flags & TARGET_SA_NOCLDSTOP) != 0;
}

bool bridge_ignores_children(void) {
  const struct target_sigaction* action = action_of(SIGCHLD);
  return action->_sa_handler == TARGET_SIG_IGN || (action->sa_flags & TARGET_SA_NOCLDWAIT) != 0;
}

BridgeSignals bridge_blocked_signals(void) {
  target_sigset_t guest;
  host_to_target_sigset_internal(&guest, &get_task_state(thread_cpu)->signal_mask);
  return set_for_runtime(guest);
}

/* QEMU keeps a handler's mask as the guest gave it. */
BridgeSignals bridge_blocked_by_handler(int signal) {
  const struct target_sigaction* action = action_of(signal);
  target_sigset_t mask = action->sa_mask;
  swap_words(&mask, sizeof mask);
  const BridgeSignals own = action->sa_flags & TARGET_SA_NODEFER ? 0 : 1;
  return set_for_runtime(mask) | own << (signal - 1);
}

int bridge_host_signal(int signal) {
  const int host = target_to_host_signal(bridge_for_guest(bridge_signals, signal));
  return host < _NSIG ? host : 0;
}

void bridge_interrupt(void) {
  get_task_state(thread_cpu)->signal_pending = 1;
  block_signals();
}

void bridge_enter_handler(const void* info, const BridgeSignals* mask) {
  TaskState* task = get_task_state(thread_cpu);
  target_siginfo_t copy = info_for_guest(info);
  const int signal = ((const struct Preamble*)info)->signal;
  const int guest_signal = bridge_for_guest(bridge_signals, signal);
  struct target_sigaction* action = action_of(signal);

  target_sigset_t before;
  host_to_target_sigset_internal(&before, &task->signal_mask);
  const BridgeSignals blocked = mask != NULL ? *mask : bridge_blocked_signals();
  task->signal_mask = on_host(blocked | bridge_blocked_by_handler(signal));

#ifdef TARGET_ARCH_HAS_SETUP_FRAME
  if ((action->sa_flags & TARGET_SA_SIGINFO) == 0) {
    setup_frame(guest_signal, action, &before, cpu_env(thread_cpu));
  } else
#endif
    setup_rt_frame(guest_signal, action, &copy, &before, cpu_env(thread_cpu));
  braid_hook_signal_delivered(guest_signal, false);
  if (action->sa_flags & TARGET_SA_RESETHAND) action->_sa_handler = TARGET_SIG_DFL;
}

/* QEMU puts a SIGBUS that an instruction has raised here too, and that cannot wait. */
void bridge_take_host_signals(void) {
  struct emulated_sigtable* table = get_task_state(thread_cpu)->sigtab;
  for (struct emulated_sigtable* each = table; each < table + TARGET_NSIG; ++each) {
    if (each->pending == 0 || each->pending == TARGET_SIGBUS) continue;
    each->pending = 0;
    each->info.si_code = sextract32((uint32_t)each->info.si_code, 0, 16);
    target_siginfo_t info;
    info_for_runtime(each->info, &info);
    runtime_host_signal(&info);
  }
}

void bridge_wait_on_host(struct pollfd* descriptors, size_t count, const struct timespec* timeout,
                         BridgeSignals blocked) {
  const sigset_t mask = on_host(blocked);
  if (block_signals() == 0) ppoll(descriptors, count, timeout, &mask);
  bridge_check_signals();
}

void bridge_check_signals(void) {
  get_task_state(thread_cpu)->signal_pending = 1;
  process_pending_signals(cpu_env(thread_cpu));
}
