// The one table of system calls: which subsystem owns each, and what its arguments mean. A call
// that has no row goes to the host and is irreversible, so a gap costs speed and never correctness.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

// The call with its `entry` filled in.
[[nodiscard]] Syscall look_up(const BridgeSyscall& made);

}  // namespace braid::runtime
