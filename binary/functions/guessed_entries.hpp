// Guesses where functions start, from the targets of calls and from pointers in data. This serves
// code with neither symbols nor unwinding tables, such as stripped C for 32-bit ARM and MIPS.
#pragma once

#include <vector>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

// Addresses, which are odd for Thumb and MIPS16 code. They may repeat.
[[nodiscard]] std::vector<std::uint64_t> guessed_entries(const ElfFile& elf);

}  // namespace braid::binary
