// The guest's ids of processes and threads are not the host's. These translate them, for the calls
// that the host makes.
#pragma once

#include <braid/emulator/kernel/processes/process_tree.hpp>

namespace braid::runtime {

class Scheduler;

class HostIds {
 public:
  HostIds(const ProcessTree& tree, Scheduler& scheduler) : tree_(tree), scheduler_(scheduler) {}

  // A negative id is a group's.
  [[nodiscard]] pid_t for_guest(pid_t id) const;

  // Changes the guest's ids to the host's, in the arguments of a call, and in a path under /proc.
  void reveal(Syscall& call) const;

  // The other way round, for what the call has given.
  [[nodiscard]] Result disguise(const Syscall& call, Result result) const;

 private:
  [[nodiscard]] pid_t on_host(pid_t id) const;
  [[nodiscard]] pid_t parent_on_host() const;
  void reveal_in_path(Syscall& call) const;

  const ProcessTree& tree_;
  Scheduler& scheduler_;
};

}  // namespace braid::runtime
