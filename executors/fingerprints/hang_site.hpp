// Finds where a hanging run spends its time, from samples of its stack.
#pragma once

#include <braid/base/records/crash.hpp>
#include <braid/executors/fingerprints/program_code.hpp>

namespace braid::detail {

// Returns the call that all samples are blocked in, the header of the innermost loop that holds
// them all, or the start of the recursive function. 0 if no sample has a frame of the program's
// own.
[[nodiscard]] CodeLocation site_of_hang(std::span<const Stack> stacks, ProgramCode& code);

}  // namespace braid::detail
