#include <braid/emulator/containment/process_guard.hpp>

#include <sys/ioctl.h>
#include <sys/socket.h>

#include <braid/base/process/processes.hpp>
#include <braid/emulator/kernel/identity.hpp>

namespace braid::runtime {
namespace {

// A process that does not exist counts as the target's. Before the snapshot, the target leads the
// session.
bool is_own(pid_t process) {
  if (process == 0 || process == getpid()) return true;
  const pid_t session = getsid(process);
  if (session < 0) return process != Identity::guest_parent_pid;
  return session == getsid(0) && process != session;
}

bool is_own_group(pid_t group) {
  return std::ranges::all_of(processes_in_group(group == 0 ? getpgrp() : group), is_own);
}

}  // namespace

Answer ProcessGuard::kill(const Syscall& call) {
  const pid_t whom = call.int_arg(0);
  return allow_if(whom > 0 ? is_own(whom) : whom != -1 && whom != INT_MIN && is_own_group(-whom),
                  call);
}

Answer ProcessGuard::setpgid(const Syscall& call) {
  return allow_if(call.int_arg(1) != getsid(0) || getpid() == getsid(0), call);
}

// A group of its own is as good as a session, for a process that has no terminal.
Answer ProcessGuard::setsid(const Syscall& call) {
  lifecycle_.become_irreversible(call.name());
  return getpgrp() != getpid() && ::setpgid(0, 0) == 0 ? getpid() : -EPERM;
}

// Only the leader of a real session could take a terminal, as forkpty does.
Answer ProcessGuard::ioctl(const Syscall& call) {
  return call.int_arg(1) == TIOCSCTTY && isatty(call.int_arg(0)) != 0 ? Answer(0) : Answer();
}

Answer ProcessGuard::socket(const Syscall& call) {
  if (network_ || call.int_arg(0) == AF_UNIX) return std::nullopt;
  ledger_.note(Refusal::network);
  return -EACCES;
}

Answer ProcessGuard::own_process(const Syscall& call) {
  return allow_if(is_own(call.int_arg(call.entry.process_ids[0])), call);
}

Answer ProcessGuard::refuse(Refusal refusal, const Syscall& call) {
  ledger_.note(refusal, call.name());
  return -EPERM;
}

}  // namespace braid::runtime
