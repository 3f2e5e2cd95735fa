// Each thread's own CPU time, which is what the process's has grown by during that thread's turns.
#pragma once

#include <braid/emulator/kernel/time/guest_time.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class ThreadClocks final : public Subsystem {
 public:
  explicit ThreadClocks(Runtime& runtime) : runtime_(runtime) {}

  // Both leave what is not about one thread to the Clock.
  Result clock_gettime(const Syscall& call);
  Result getrusage(const Syscall& call);

  // The id of the thread whose time that clock counts, or 0 if it is no thread's clock.
  [[nodiscard]] pid_t owner_of(clockid_t clock) const;

  // Nothing if there is no such thread.
  [[nodiscard]] std::optional<Duration> time_of(pid_t id) const;

 private:
  void switch_thread(pid_t from, pid_t to) override;

  Runtime& runtime_;
};

}  // namespace braid::runtime
