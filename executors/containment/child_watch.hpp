// Sees a fault or an abort in a child of a native target. Only the child's parent would hear of it,
// so each child is traced from its birth. A run that starts no process costs nothing.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>

namespace braid::executor_support {

class ChildWatch {
 public:
  // Traces the child that a thread is about to fork. It does nothing where ptrace is forbidden.
  void follow_fork_of(pid_t thread);

  // Ignores the children so far, so that a later crash of theirs is not blamed on the next run.
  void forget();

  // Returns the signal of the first crash since the last call, or 0. The run may not have waited
  // for its children, so this first gives each a moment to end or to fall asleep.
  [[nodiscard]] int take_crash();

  // Shared with the tracing threads, each of which ends with its processes.
  struct Record {
    std::mutex mutex;
    std::uint64_t generation = 0;
    std::set<pid_t> children;      // Until their ends have been seen.
    std::set<pid_t> new_children;  // Since the last `take_crash`.
    int crash = 0;
  };

 private:
  std::shared_ptr<Record> record_ = std::make_shared<Record>();
};

}  // namespace braid::executor_support
