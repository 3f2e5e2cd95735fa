#include <braid/emulator/containment/process_guard.hpp>

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>

#include <braid/base/process/processes.hpp>
#include <braid/emulator/kernel/identity.hpp>

namespace braid::runtime {
namespace {

// One that does not exist is nobody else's. Before the snapshot, the target leads the session.
bool is_own(pid_t process) {
  if (process == 0 || process == getpid()) return true;
  const pid_t session = getsid(process);
  if (session < 0) return process != Identity::guest_parent_pid;
  return session == getsid(0) && process != session;
}

bool is_own_group(pid_t group) {
  return std::ranges::all_of(processes_in_group(group == 0 ? getpgrp() : group), is_own);
}

// Whether it leaves every process but the target's alone.
bool keeps_to_itself(const Syscall& call, const Traits& traits) {
  const pid_t first = call.int_arg(0);
  switch (call.number) {
    case SYS_kill:
      if (call.int_arg(1) == 0) return true;  // It only asks whether the process is there.
      return first > 0 ? is_own(first) : first != -1 && first != INT_MIN && is_own_group(-first);
    case SYS_setpriority:
    case SYS_ioprio_set:
      return first == (call.number == SYS_setpriority ? PRIO_PROCESS : 1) &&
             is_own(call.int_arg(1));
    case SYS_setpgid:
      return call.int_arg(1) != getsid(0) || getpid() == getsid(0);
    default:
      return traits.process_ids[0] == Traits::no_arg || traits.effect == Effect::none ||
             is_own(first);
  }
}

}  // namespace

Answer ProcessGuard::admit(const Syscall& call, const Traits& traits) {
  if (traits.effect == Effect::spawn) return ledger_.take_task() ? Answer() : -EAGAIN;
  switch (call.number) {
    case SYS_socket:
      if (network_ || call.int_arg(0) == AF_UNIX) return std::nullopt;
      ledger_.note(Refusal::network);
      return -EACCES;
    case SYS_setsid:  // A group of its own is as good, for a process that has no terminal.
      return getpgrp() != getpid() && setpgid(0, 0) == 0 ? getpid() : -EPERM;
    case SYS_ioctl:  // Only the leader of a real session could take a terminal, as forkpty does.
      return call.int_arg(1) == TIOCSCTTY && isatty(call.int_arg(0)) != 0 ? Answer(0) : Answer();
    case SYS_exit:  // Of a thread. A process has its place until it is waited for.
      if (gettid() != getpid()) ledger_.return_task();
      return std::nullopt;
    case SYS_shmget:
    case SYS_shmat:
    case SYS_shmctl:
    case SYS_semget:
    case SYS_msgget:
    case SYS_mq_open:
    case SYS_mq_unlink:
      return refuse(Refusal::lasting_object, call);
    default:
      return keeps_to_itself(call, traits) ? Answer() : refuse(Refusal::other_process, call);
  }
}

void ProcessGuard::account(const Syscall& call, const Traits& traits, Result result) {
  // A child that has only stopped is still there.
  const bool reaped =
      call.number == SYS_wait4 && result > 0 && kill(static_cast<pid_t>(result), 0) != 0;
  if (reaped || (traits.effect == Effect::spawn && failed(result))) ledger_.return_task();
  if (limits_allocations_ && call.number == SYS_mmap && result == -ENOMEM) {
    ledger_.note(Refusal::memory);
  }
}

Result ProcessGuard::refuse(Refusal refusal, const Syscall& call) {
  ledger_.note(refusal, name_of(call));
  return -EPERM;
}

}  // namespace braid::runtime
