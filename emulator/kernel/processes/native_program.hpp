// execve of a program that no emulator can run. It runs natively, unobserved and at its own pace.
// The emulator stays, as the guest's process, and ends as the program does.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

// The call's error, if it is plain that the host would not run that file either.
[[nodiscard]] Answer refusal_by_host(const Syscall& call);

// Returns the call's error, or a restart once the process has ended.
Result run_natively(Runtime& runtime, const Syscall& call);

}  // namespace braid::runtime
