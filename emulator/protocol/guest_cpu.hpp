// The CPUs that there are emulators for.
#pragma once

#include <string_view>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::protocol {

struct GuestCpu {
  std::string_view name;  // QEMU's. The emulator is braid-qemu-NAME.
  std::uint16_t machine;  // In an ELF header.
  unsigned word_size;
  std::string_view model;  // For QEMU's -cpu.
};

// Null if the file is not ELF, or if there is no emulator for its CPU.
[[nodiscard]] const GuestCpu* cpu_of(const binary::ElfFile& file);

}  // namespace braid::protocol
