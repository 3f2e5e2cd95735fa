// Where a run that does not end spends its time, from the stacks that it has at different moments.
#pragma once

#include <braid/base/records/crash.hpp>
#include <braid/executors/fingerprints/program_code.hpp>

namespace braid::detail {

// The call that all are blocked in, the header of the innermost loop that holds them all, or the
// start of the function that recurs. 0 if no stack has a frame of the program's own.
[[nodiscard]] CodeLocation site_of_hang(std::span<const Stack> stacks, ProgramCode& code);

}  // namespace braid::detail
