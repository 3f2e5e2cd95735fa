// The CPUs that there are emulators for.
#pragma once

#include <string>
#include <string_view>

#include <braid/base/records/process_state.hpp>
#include <braid/binary/elf/elf_file.hpp>

namespace braid::protocol {

struct GuestCpu {
  std::string_view name;  // QEMU's. The emulator is braid-qemu-NAME.
  Machine machine;
  std::uint16_t elf_machine;
  unsigned word_size;
  bool is_big_endian;
  std::string_view model;  // For QEMU's -cpu.
};

// Null if the file is not ELF, or if there is no emulator for its CPU.
[[nodiscard]] const GuestCpu* cpu_of(const binary::ElfFile& file);

// The name must be that of an emulator.
[[nodiscard]] const GuestCpu& cpu_named(std::string_view name);

// For an ELF file that `cpu_of` refuses: the cause and the fix, to follow the file's name.
[[nodiscard]] std::string why_no_emulator(const binary::ElfFile& file);

}  // namespace braid::protocol
