// The calls that wait for a child.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime::wait_calls {

Result wait4(Runtime& runtime, const Syscall& call);
Result waitid(Runtime& runtime, const Syscall& call);

}  // namespace braid::runtime::wait_calls
