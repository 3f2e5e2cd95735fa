// Reads and writes the operands of probes: arguments, registers, globals, and what they point to.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include <braid/binary/elf/elf_file.hpp>
#include <braid/emulator/instrument/modules.hpp>

namespace braid::runtime {

// One passing of a probe. For a system call, changing these is what changes the call.
struct ProbeFrame {
  Address pc = 0;  // In the probe's module.
  Address caller = 0;
  std::array<std::uint64_t, max_probe_arguments> arguments{};
  std::uint64_t result = 0;
  bool is_system_call = false;
};

// Fills the buffer as far as memory is readable.
[[nodiscard]] ByteView peek(std::span<std::uint8_t> buffer, Address address,
                            bool stop_at_zero = false);

// Callers hold the MemoryLock.
class ProbeOperands {
 public:
  ProbeOperands(std::span<const protocol::Probe> probes, const Modules& modules);

  // Of a file's executable pages. An address in the file plus `bias` is one in memory.
  void note_mapped(const binary::ElfFile& file, Pages pages, Address bias);

  // The first of the probe's registers and symbols that is not known, if any.
  [[nodiscard]] std::string_view unknown_name_in(const protocol::Probe& probe) const;

  [[nodiscard]] std::optional<std::uint64_t> read(const ProbeOperand& operand,
                                                  const ProbeFrame& frame) const;
  void write(const ProbeOperand& operand, std::uint64_t value, ProbeFrame& frame) const;

 private:
  [[nodiscard]] std::optional<std::uint64_t> base_of(const ProbeOperand& operand,
                                                     const ProbeFrame& frame) const;
  // The operand's value after so many of its loads.
  [[nodiscard]] std::optional<std::uint64_t> follow(const ProbeOperand& operand, std::size_t loads,
                                                    const ProbeFrame& frame) const;

  const Modules& modules_;
  // Each as Modules::place_in_file gives it, once it has been found.
  std::map<std::string, std::optional<CodeLocation>, std::less<>> symbols_;
  // By file: how far its address 0 lies from its offset 0.
  std::map<std::uint32_t, Address> shifts_;
};

}  // namespace braid::runtime
