// Linux's vDSO reads the clocks without entering the kernel, so a bad pointer is a crash there.
// QEMU's vDSO makes a system call, which would only fail, and the bug would be lost.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

// The address at which the call, which has just given that result, would have faulted natively.
[[nodiscard]] std::optional<Address> fault_in_vdso(const Syscall& call, Result result);

}  // namespace braid::runtime
