// What an x86 instruction does to memory, where its fault does not say.
#pragma once

#include <array>
#include <cstdint>

namespace braid::runtime {

using X86Code = std::array<std::uint8_t, 16>;

// Whether it stores to its memory operand. QEMU loads first for one such as `inc [rax]`, so the
// same instruction would fault as a read or as a write, depending on the address.
[[nodiscard]] bool x86_stores(const X86Code& code, bool wide);

// The host reports an access to an address such as 0x4141414141414141 as a read of address 0. From
// now on, QEMU's handler is told the truth, which comes from the host's instruction.
void reveal_noncanonical_faults();

}  // namespace braid::runtime
