// A reaper is a child process that does one job, and then kills every process that the job has
// left.
//
// It has a session of its own and adopts orphans. If its parent dies, even by SIGKILL, the job is
// interrupted as by Ctrl-C.
#pragma once

#include <chrono>
#include <functional>

#include <braid/base/process/child_process.hpp>

namespace braid::ablate {

// How long to sleep between looks at a process or a lock.
inline constexpr std::chrono::milliseconds poll_period{10};

class Reaper {
 public:
  // An Interrupt must exist, and the job must heed it. The job inherits no descriptor.
  explicit Reaper(const std::function<void()>& job);
  // Interrupts the job, and waits for it.
  ~Reaper();

  void interrupt() const;
  [[nodiscard]] bool ended() const { return child_.has_ended(); }

 private:
  ChildProcess child_;
};

// Kills and reaps all descendants. Only a reaper's job may call this: any other process may have
// children that it did not start.
void end_descendants();

}  // namespace braid::ablate
