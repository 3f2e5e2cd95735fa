#include <braid/emulator/protocol/guest_cpu.hpp>

#include <algorithm>

namespace braid::protocol {
namespace {

// Every feature that QEMU has, but for some that programs use only when offered: hardware
// randomness does not repeat, and `rep movsb` is fast in silicon but slow here.
constexpr std::string_view x86_model = "max,-rdrand,-rdseed,-erms,-fsrm,-mpx";

// MIPS32 Release 2, with the extensions that routers have: MIPS16e, DSP and an FPU.
constexpr std::string_view mips_model = "74Kf";

constexpr GuestCpu cpus[] = {
    {"x86_64", Machine::x86_64, EM_X86_64, 8, false, x86_model},
    {"i386", Machine::x86_32, EM_386, 4, false, x86_model},
    {"arm", Machine::arm, EM_ARM, 4, false, "max"},
    // Armv8.2. SVE, pointer authentication and branch targets would each make emulation slower.
    {"aarch64", Machine::aarch64, EM_AARCH64, 8, false, "neoverse-n1"},
    {"mips", Machine::mips, EM_MIPS, 4, true, mips_model},
    {"mipsel", Machine::mipsel, EM_MIPS, 4, false, mips_model},
};

// The name of a kind of MIPS that the model cannot run. Empty for any other file.
std::string_view foreign_mips(const binary::ElfFile& file) {
  // Fields of e_flags that <elf.h> lacks. Old files leave the ABI's at 0.
  constexpr std::uint32_t abi_field = 0xf000;
  constexpr std::uint32_t o32 = 0x1000;
  constexpr std::uint32_t micromips = 0x0200'0000;
  constexpr std::uint32_t first_of_release_6 = 0x9000'0000;

  const std::uint32_t flags = file.header().e_flags;
  if (file.header().e_machine != EM_MIPS) return {};
  if (file.word_size() == 8) return "MIPS64";
  if ((flags & EF_MIPS_ABI2) != 0) return "MIPS with the n32 ABI";
  if ((flags & abi_field) > o32) return "MIPS with an ABI other than o32";
  if ((flags & EF_MIPS_ARCH) >= first_of_release_6) return "MIPS Release 6";
  if ((flags & micromips) != 0) return "microMIPS";
  if ((flags & EF_MIPS_NAN2008) != 0) return "MIPS with the NaNs of IEEE 754-2008";
  return {};
}

std::string_view name_of_other_cpu(const binary::ElfFile& file) {
  switch (file.header().e_machine) {
    case EM_X86_64:
      return "x32";
    case EM_ARM:
      return "big-endian ARM";
    case EM_AARCH64:
      return file.is_big_endian() ? "big-endian AArch64" : "AArch64 with 32-bit pointers";
    case EM_PPC:
    case EM_PPC64:
      return "PowerPC";
    case EM_RISCV:
      return "RISC-V";
    default:
      return "another CPU";
  }
}

}  // namespace

const GuestCpu* cpu_of(const binary::ElfFile& file) {
  if (!foreign_mips(file).empty()) return nullptr;
  for (const GuestCpu& cpu : cpus) {
    if (file.header().e_machine == cpu.elf_machine && file.word_size() == cpu.word_size &&
        file.is_big_endian() == cpu.is_big_endian) {
      return &cpu;
    }
  }
  return nullptr;
}

const GuestCpu& cpu_named(std::string_view name) {
  return *std::ranges::find(cpus, name, &GuestCpu::name);
}

std::string why_no_emulator(const binary::ElfFile& file) {
  const std::string_view mips = foreign_mips(file);
  return std::string("is built for ")
      .append(mips.empty() ? name_of_other_cpu(file) : mips)
      .append(", which has no emulator; use a build for ")
      .append(mips.empty() ? "x86-64, i386, ARM, AArch64 or MIPS32"
                           : "MIPS32 Release 1 or 2, with the o32 ABI");
}

}  // namespace braid::protocol
