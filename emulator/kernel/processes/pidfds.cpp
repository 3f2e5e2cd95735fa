#include <braid/emulator/kernel/processes/pidfds.hpp>

#include <sys/eventfd.h>

#include <utility>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime {

Result Pidfds::pidfd_open(const Syscall& call) {
  if (call.int_arg(0) <= 0 || (call.int_arg(1) & ~O_NONBLOCK) != 0) return -EINVAL;
  if (call.int_arg(0) < Identity::guest_pid) return runtime_.files.call(call);
  return runtime_.tree.find(call.int_arg(0)) != nullptr ? open(call.int_arg(0), call.int_arg(1))
                                                        : -ESRCH;
}

Result Pidfds::pidfd_send_signal(const Syscall& call) {
  const pid_t process = process_of(call.int_arg(0));
  if (process == 0) return runtime_.files.call(call);
  Syscall as_kill = call;
  as_kill.args[0] = static_cast<std::uint64_t>(process);
  return call.args[2] == 0 ? runtime_.signals.kill(as_kill) : runtime_.signals.sigqueue(as_kill);
}

Result Pidfds::open(pid_t process, int flags) {
  const int fd = eventfd(0, flags | EFD_CLOEXEC);
  if (fd < 0) return -errno;
  bridge_note_eventfd(fd);
  by_eventfd_[*eventfd_id(fd)] = {process};
  announce_ends();
  return fd;
}

pid_t Pidfds::process_of(int fd) const {
  const std::optional<std::uint64_t> id = eventfd_id(fd);
  return id && by_eventfd_.contains(*id) ? by_eventfd_.at(*id).process : 0;
}

void Pidfds::announce_ends() {
  for (auto& [id, watched] : by_eventfd_) {
    const ProcessRecord* process = runtime_.tree.find(watched.process);
    if ((process != nullptr && process->alive()) || std::exchange(watched.announced, true))
      continue;
    for (const int fd : open_descriptors()) {
      if (eventfd_id(fd) == id) eventfd_write(fd, 1);
    }
  }
}

}  // namespace braid::runtime
