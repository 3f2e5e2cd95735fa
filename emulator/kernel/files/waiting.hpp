// Waiting for descriptors, as poll, select and epoll do. The waiting is the scheduler's: a call on
// real descriptors goes to the host only once it would not block there.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>
#include <braid/emulator/kernel/threads/thread.hpp>

namespace braid::runtime::waiting {

// These have their timeout in `entry.timeout`, and may have a signal mask in `entry.signal_mask`.
Result poll(Runtime& runtime, const Syscall& call);
Result select(Runtime& runtime, const Syscall& call);
Result epoll_wait(Runtime& runtime, const Syscall& call);

// Scheduler::block, for a wait that ends when one of the descriptors is ready.
[[nodiscard]] Answer block_on(Runtime& runtime, Wait& wait, std::vector<pollfd> descriptors);

// The same for a wait that no descriptor ends, so that the call has to be tried from time to time.
[[nodiscard]] Result look_again(Runtime& runtime);

}  // namespace braid::runtime::waiting
