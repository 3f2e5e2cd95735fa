#include <braid/emulator/containment/process_guard.hpp>

#include <sys/socket.h>

#include <braid/base/process/processes.hpp>

namespace braid::runtime {

// A process that does not exist counts as the target's. The supervisor and the keepers stay in the
// session's first group, and so do the target's processes until the snapshot.
bool ProcessGuard::is_own(pid_t process) const {
  if (process == 0 || process == getpid() || tree_.find_by_host(process) != nullptr) return true;
  const pid_t session = getsid(process);
  if (session < 0) return process != Identity::guest_parent_pid;
  return session == getsid(0) && getpgid(process) != session;
}

Answer ProcessGuard::new_task(const Syscall& /*call*/) {
  const auto exists = [](const ProcessRecord& each) {
    return each.state != ProcessRecord::State::none;
  };
  if (std::ranges::count_if(tree_.records(), exists) <= Quota::tasks) return std::nullopt;
  ledger_.note(Refusal::tasks);
  return -EAGAIN;
}

// The guest's own groups are not the host's.
Answer ProcessGuard::kill(const Syscall& call) {
  const pid_t whom = call.int_arg(0);
  if (whom >= 0) return allow_if(is_own(whom), call);
  if (whom <= -Identity::guest_pid) return std::nullopt;
  const auto owns = [this](pid_t process) { return is_own(process); };
  return allow_if(whom != -1 && std::ranges::all_of(processes_in_group(-whom), owns), call);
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
