// The functions of a file, from the best evidence that it has for each.
#pragma once

#include <string>
#include <vector>

#include <braid/binary/elf/elf_image.hpp>
#include <braid/binary/functions/function.hpp>

namespace braid::detail {

// In order, and none overlaps another.
[[nodiscard]] std::vector<Function> find_functions(const ElfImage& image);

// A symbol as people write it: demangled, and without its version.
[[nodiscard]] std::string readable_name(std::string_view symbol);

}  // namespace braid::detail
