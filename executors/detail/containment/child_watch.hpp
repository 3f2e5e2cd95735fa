// Sees a fault or an abort in a child of a native target. Only the child's parent would hear of it,
// so each child is traced from its birth. A run that starts no process costs nothing.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <memory>

namespace braid::detail {

class ChildWatch {
 public:
  // For a thread that is held in a fork. It does nothing where tracing is forbidden.
  void follow_fork_of(pid_t thread);

  // The signal of the first crash since the last call, or 0.
  [[nodiscard]] int take_crash() { return crash_->exchange(0); }

 private:
  // Shared with the tracing threads, each of which ends with its processes.
  std::shared_ptr<std::atomic<int>> crash_ = std::make_shared<std::atomic<int>>(0);
};

}  // namespace braid::detail
