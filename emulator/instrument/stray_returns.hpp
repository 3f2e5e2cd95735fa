// A stray return goes to a place that follows no call, as it does when an overflow has changed a
// few bytes of the return address. The crash that follows can then be anywhere, so it is blamed on
// the return. Only x86 is watched: other CPUs' libraries use their return instructions for jumps.
#pragma once

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

// Of an indirect jump. Coroutines return like this too, which the executor tells apart by their
// symbols and unwind tables.
[[nodiscard]] bool is_stray_return(Address from, Address to);

}  // namespace braid::runtime
