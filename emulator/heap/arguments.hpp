#pragma once

#include <cstdint>

#include <braid/emulator/guest.hpp>

namespace braid::runtime::heap {

// Returns an argument of the guest function that has just been entered.
inline std::uint64_t argument(unsigned index) { return bridge_function_argument(index); }

}  // namespace braid::runtime::heap
