// Says what an address of this process belongs to.
#pragma once

#include <string>
#include <vector>

#include <braid/base/records/comparison.hpp>

namespace braid::detail::harness {

// Notes the modules that are loaded now.
void map_code();

// The program, by a name that outlasts its replacement, and then its libraries.
[[nodiscard]] std::vector<std::string> loaded_files();

// Bits 32 to 47 are left free.
[[nodiscard]] CodeLocation locate(const void* address);

[[nodiscard]] bool is_read_only(const void* address);

}  // namespace braid::detail::harness
