// Calls that wait for descriptors. The descriptors are the host's, but the waiting is the
// scheduler's: a call goes to the host only once it would not block there.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime::waiting {

// These have their timeout in `entry.timeout`, and may have a signal mask in `entry.signal_mask`.
Result poll(Runtime& runtime, const Syscall& call);
Result select(Runtime& runtime, const Syscall& call);
Result epoll_wait(Runtime& runtime, const Syscall& call);

// These would hold up the other threads if they blocked on the host.
Result flock(Runtime& runtime, const Syscall& call);
Result lock_description(Runtime& runtime, const Syscall& call);  // F_OFD_SETLKW.
Result copy(Runtime& runtime, const Syscall& call);  // sendfile, splice or copy_file_range.
[[nodiscard]] Answer open_named_pipe(Runtime& runtime, const Syscall& call);  // Of any open.

// For a call whose first argument has to be ready for `entry.waits_for`. With no answer, the host
// can make the call.
[[nodiscard]] Answer for_descriptor(Runtime& runtime, const Syscall& call);

}  // namespace braid::runtime::waiting
