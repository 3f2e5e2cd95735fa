// Reads, writes and other calls on descriptors that would hold up the other threads if they blocked
// on the host. Each goes there only in a form that cannot block, and otherwise parks its thread.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime::transfers {

Result flock(Runtime& runtime, const Syscall& call);
Result lock_description(Runtime& runtime, const Syscall& call);  // F_OFD_SETLKW.
Result copy(Runtime& runtime, const Syscall& call);  // sendfile, splice or copy_file_range.
[[nodiscard]] Answer open_named_pipe(Runtime& runtime, const Syscall& call);  // Of any open.

// For a call whose first argument has to be ready for `entry.waits_for`. With no answer, the host
// can make the call.
[[nodiscard]] Answer for_descriptor(Runtime& runtime, const Syscall& call);

}  // namespace braid::runtime::transfers
