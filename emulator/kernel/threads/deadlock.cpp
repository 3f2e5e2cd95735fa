#include <braid/emulator/kernel/threads/deadlock.hpp>

#include <linux/futex.h>

namespace braid::runtime {
namespace {

// The one thread that can end this one's wait, if that is known. A thread that is being joined, and
// the owner of a robust or priority-inheriting mutex, has its id in the futex. glibc's other
// mutexes have their owner's id two words further on. The ids are too unusual to be there by
// chance.
const Thread* holder_for(const Thread& waiter, std::span<const Thread> threads) {
  if (!waiter.parked || waiter.wait->futex == 0 || waiter.wait->deadline) return nullptr;
  const Address futex = waiter.wait->futex;
  const auto id_at = [](Address at) {
    return static_cast<pid_t>(load_guest<std::uint32_t>(at).value_or(0) & FUTEX_TID_MASK);
  };
  constexpr pid_t contended = 2;
  const pid_t id = id_at(futex) == contended ? id_at(futex + 8) : id_at(futex);
  const auto found = std::ranges::find(threads, id, &Thread::id);
  return found != threads.end() ? &*found : nullptr;
}

}  // namespace

// After as many steps as there are threads, a chain that has not ended is within its cycle.
const Thread* find_deadlock(std::span<const Thread> threads) {
  for (const Thread& start : threads) {
    const Thread* thread = &start;
    for (std::size_t step = 0; step < threads.size() && thread != nullptr; ++step) {
      thread = holder_for(*thread, threads);
    }
    if (thread != nullptr) return thread;
  }
  return nullptr;
}

}  // namespace braid::runtime
