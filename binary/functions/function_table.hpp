// Finds the functions of a file: from symbols, Go's table, .eh_frame and, failing those, guesses.
#pragma once

#include <string>
#include <vector>

#include <braid/binary/elf/elf_file.hpp>
#include <braid/binary/functions/function.hpp>

namespace braid::binary {

// In order, and none overlaps another.
[[nodiscard]] std::vector<Function> find_functions(const ElfFile& elf,
                                                   std::span<const Symbol> symbols);

// A symbol as people write it: demangled, and without its version.
[[nodiscard]] std::string readable_name(std::string_view symbol);

}  // namespace braid::binary
