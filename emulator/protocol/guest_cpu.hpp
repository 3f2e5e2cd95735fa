// The CPUs that there are emulators for.
#pragma once

#include <string_view>

#include <braid/base/bytes.hpp>

namespace braid::protocol {

struct GuestCpu {
  std::string_view name;  // QEMU's. The emulator is braid-qemu-NAME.
  std::uint16_t machine;  // In an ELF header.
  unsigned word_size;
  std::string_view model;  // For QEMU's -cpu.
};

// How many bytes of a file `cpu_of` needs.
inline constexpr std::size_t elf_identity_size = 20;

// Of an ELF file that starts so. Null if it is none, or there is no emulator for it.
[[nodiscard]] const GuestCpu* cpu_of(ByteView start);

// Whether such a file can be executed, unlike an object file or a core dump.
[[nodiscard]] bool is_loadable(ByteView start);

}  // namespace braid::protocol
