#include <braid/emulator/protocol/guest_cpu.hpp>

#include <elf.h>

#include <cstring>

namespace braid::protocol {
namespace {

// Every feature that QEMU has, but for some that programs use only when offered: hardware
// randomness does not repeat, and `rep movsb` is fast in silicon but slow here.
constexpr std::string_view x86_model = "max,-rdrand,-rdseed,-erms,-fsrm,-mpx";

constexpr GuestCpu cpus[] = {
    {"x86_64", EM_X86_64, 8, x86_model},
    {"i386", EM_386, 4, x86_model},
    {"arm", EM_ARM, 4, "max"},
    // Armv8.2. SVE, pointer authentication and branch targets would each make emulation slower.
    {"aarch64", EM_AARCH64, 8, "neoverse-n1"},
};

// These fields are alike in both classes.
Elf32_Ehdr identity_of(ByteView start) {
  Elf32_Ehdr header{};
  if (start.size() >= elf_identity_size && text_of(start).starts_with(ELFMAG)) {
    std::memcpy(&header, start.data(), elf_identity_size);
  }
  return header;
}

}  // namespace

const GuestCpu* cpu_of(ByteView start) {
  const Elf32_Ehdr header = identity_of(start);
  for (const GuestCpu& cpu : cpus) {
    if (header.e_machine == cpu.machine && header.e_ident[EI_DATA] == ELFDATA2LSB &&
        header.e_ident[EI_CLASS] == (cpu.word_size == 8 ? ELFCLASS64 : ELFCLASS32)) {
      return &cpu;
    }
  }
  return nullptr;
}

bool is_loadable(ByteView start) {
  const Elf32_Ehdr header = identity_of(start);
  return header.e_type == ET_EXEC || header.e_type == ET_DYN;
}

}  // namespace braid::protocol
