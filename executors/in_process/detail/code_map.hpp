// Says what an address of this process belongs to.
#pragma once

#include <braid/observers/comparison.hpp>

namespace braid::detail::harness {

// Notes the modules that are loaded now.
void map_code();

// Bits 32 to 47 are left free.
[[nodiscard]] CodeLocation locate(const void* address);

[[nodiscard]] bool is_read_only(const void* address);

}  // namespace braid::detail::harness
