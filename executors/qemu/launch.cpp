#include <braid/executors/qemu/launch.hpp>

#include <elf.h>

#include <cstring>

namespace braid::detail {
namespace {

// Every feature that QEMU has, but for some that programs use only when offered: hardware
// randomness does not repeat, and `rep movsb` is fast in silicon but slow here.
constexpr const char* cpu_model = "max,-rdrand,-rdseed,-erms,-fsrm,-mpx";

}  // namespace

StringArray Launch::emulator_arguments(const std::string& sysroot) const {
  const std::string name = arguments.empty() ? "" : arguments.front();
  std::vector<std::string> words = {"braid-qemu", "-cpu", cpu_model, "-seed", "1",    "-L",
                                    sysroot,      "-0",   name,      "--",    program};
  if (!arguments.empty()) words.insert(words.end(), arguments.begin() + 1, arguments.end());
  return StringArray(std::move(words));
}

StringArray Launch::emulator_environment(int channel_id, std::string_view heritage) const {
  std::vector<std::string> variables = {
      std::string(channel_variable).append("=").append(std::to_string(channel_id)),
      std::string(heritage_variable).append("=").append(heritage)};
  for (const std::string& variable : environment) {
    variables.push_back(std::string(guest_variable_prefix) + variable);
  }
  return StringArray(std::move(variables));
}

bool emulator_can_run(ByteView start) {
  Elf64_Ehdr header{};
  if (start.size() < elf_identity_size) return false;
  std::memcpy(&header, start.data(), elf_identity_size);
  return text_of(start).starts_with(ELFMAG) && header.e_ident[EI_CLASS] == ELFCLASS64 &&
         header.e_machine == EM_X86_64 && (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

}  // namespace braid::detail
