// Futexes, as queues of the scheduler's threads.
#pragma once

#include <braid/emulator/kernel/threads/scheduler.hpp>
#include <braid/emulator/kernel/time/clock.hpp>

namespace braid::runtime {

class Futexes {
 public:
  Futexes(Scheduler& scheduler, const Clock& clock) : scheduler_(scheduler), clock_(clock) {}

  Result futex(const Syscall& call);

  // What the kernel does for the current thread as it exits: it marks the robust mutexes that the
  // thread holds, and wakes whoever is joining it.
  void release_at_exit();

 private:
  Result wait(const Syscall& call, std::uint32_t bits, bool absolute);
  Result wake_op(const Syscall& call);
  Result requeue(const Syscall& call, bool compares);
  Result lock_pi(const Syscall& call, std::uint32_t word, bool waits, clockid_t clock);
  Result unlock_pi(Address futex, std::uint32_t word);

  // Parks the current thread on the call's futex. `clock` is that of an absolute timeout.
  Result join_queue(const Syscall& call, std::uint32_t bits, std::optional<clockid_t> clock);
  [[nodiscard]] Thread* first_waiter(Address futex, std::uint32_t bits = ~0U);
  Result wake(Address futex, int most, std::uint32_t bits = ~0U);
  [[nodiscard]] bool may_be_shared(const Syscall& call) const;
  void abandon_mutex(Address futex);

  Scheduler& scheduler_;
  const Clock& clock_;
  std::uint64_t last_place_ = 0;  // Only the order of places matters, so it is never restored.
};

}  // namespace braid::runtime
