// The instructions that may run on the host as they are.
#pragma once

#include <Zydis/Zydis.h>

#include <span>

namespace braid::runtime::native {

// True only for one that does not jump, and computes on general registers, vector registers and
// memory as it does under TCG. It must be one that both the host and the guest's CPU have.
[[nodiscard]] bool may_copy(const ZydisDecodedInstruction& instruction,
                            std::span<const ZydisDecodedOperand> operands);

}  // namespace braid::runtime::native
