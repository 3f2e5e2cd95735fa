// A process that does one job, and answers for every process that the job starts.
//
// It has a session of its own and adopts orphans. When the job returns, it kills all that is left.
// If its parent dies, even by SIGKILL, it is interrupted, as by Ctrl-C.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>

namespace braid::ablate {

// How long to sleep between looks at a process or a lock.
inline constexpr std::chrono::milliseconds poll_period{10};

class Keeper {
 public:
  // An Interrupt must exist, and the job must heed it. The job has none of this one's descriptors.
  explicit Keeper(const std::function<void()>& job);
  // Interrupts it, and waits.
  ~Keeper();
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;

  void interrupt() const;
  [[nodiscard]] bool ended();

 private:
  pid_t pid_ = 0;
};

// Only for a keeper's job: any other process may have children that it did not start.
void end_descendants();

}  // namespace braid::ablate
