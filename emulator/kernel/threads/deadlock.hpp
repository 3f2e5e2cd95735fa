// Proves that some threads wait for one another in a cycle.
#pragma once

#include <span>

#include <braid/emulator/kernel/threads/thread.hpp>

namespace braid::runtime {

// A thread that is in such a cycle, or null.
[[nodiscard]] const Thread* find_deadlock(std::span<const Thread> threads);

}  // namespace braid::runtime
