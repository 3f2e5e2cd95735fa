// Says what an address of this process belongs to.
#pragma once

#include <string>
#include <vector>

#include <braid/base/records/comparison.hpp>

namespace braid::detail::harness {

// Notes the modules that are loaded now.
void map_code();

// The program, as /proc/self/exe because its file may be replaced, and then its libraries.
[[nodiscard]] std::vector<std::string> loaded_files();

// Returns a hash of the module's name in the top 16 bits, and the offset in the low 32.
[[nodiscard]] CodeLocation locate(const void* address);

[[nodiscard]] bool is_read_only(const void* address);

}  // namespace braid::detail::harness
