// Passes what translated code has watched on to the runtime's logs.
#pragma once

#include <braid/emulator/native/machine.hpp>

namespace braid::runtime::native {

// This may end the run, and then does not return.
void drain_comparisons(Machine& machine);

// At the entry of a function.
void log_call(const Machine& machine);

}  // namespace braid::runtime::native
