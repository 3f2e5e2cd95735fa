// Guesses where the functions of MIPS code start.
#pragma once

#include <vector>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

// Pointers, which are odd for MIPS16e. They may repeat.
[[nodiscard]] std::vector<std::uint64_t> mips_entries(const ElfFile& elf);

}  // namespace braid::binary
