// The parts of .eh_frame, the table that unwinds exceptions, that can be read without libdw.
#pragma once

#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

// A DW_EH_PE_* value, which says how the table stores a pointer.
struct PointerEncoding {
  std::uint64_t bits = 0;

  // 0 for the forms of varying length, which no linker uses for code.
  [[nodiscard]] std::size_t size(const ElfFile& elf) const;
  [[nodiscard]] std::uint64_t pointer_at(const ElfFile& elf, std::uint64_t address) const;
};

// The addresses of the personality routines, which the unwinder calls for each frame.
[[nodiscard]] std::vector<std::uint64_t> personality_routines(const ElfFile& elf);

}  // namespace braid::binary
