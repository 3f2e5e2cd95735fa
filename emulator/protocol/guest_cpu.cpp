#include <braid/emulator/protocol/guest_cpu.hpp>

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

}  // namespace

const GuestCpu* cpu_of(const binary::ElfFile& file) {
  for (const GuestCpu& cpu : cpus) {
    if (file.header().e_machine == cpu.machine && file.word_size() == cpu.word_size &&
        !file.is_big_endian()) {
      return &cpu;
    }
  }
  return nullptr;
}

}  // namespace braid::protocol
