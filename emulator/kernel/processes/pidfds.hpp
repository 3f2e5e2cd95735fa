// Descriptors that stand for the guest's processes. Each is an eventfd on the host, which gets
// ready when its process ends, so it can be polled like the real thing.
#pragma once

#include <map>

#include <braid/emulator/kernel/processes/process_tree.hpp>

namespace braid::runtime {

class Pidfds {
 public:
  explicit Pidfds(Runtime& runtime) : runtime_(runtime) {}

  Result pidfd_open(const Syscall& call);
  Result pidfd_send_signal(const Syscall& call);

  Result open(pid_t process, int flags);
  [[nodiscard]] pid_t process_of(int fd) const;  // 0 if it is no such descriptor.

  // Whenever this process gets the turn.
  void announce_ends();

 private:
  struct Watched {
    pid_t process;
    bool announced = false;
  };

  Runtime& runtime_;
  std::map<std::uint64_t, Watched> by_eventfd_;  // Opening one is irreversible.
};

}  // namespace braid::runtime
