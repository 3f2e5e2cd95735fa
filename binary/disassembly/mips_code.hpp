// Reads a file's MIPS code forwards and backwards. It tells MIPS16e from MIPS32, and finds where a
// call through a register goes, since position-independent code has hardly any other calls.
#pragma once

#include <functional>

#include <braid/binary/disassembly/mips_instruction.hpp>
#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

class MipsCode {
 public:
  // What a register holds. At most one of them is known.
  struct Contents {
    std::optional<std::uint32_t> value{};
    std::optional<std::uint32_t> slot{};  // Or the word of the GOT that the loader sets.
  };

  explicit MipsCode(const ElfFile& elf);

  // Judged by the look of the code, because firmware has neither symbols nor sections.
  [[nodiscard]] bool is_mips16(std::uint32_t address) const;

  // Outside the file, an instruction is a `nop`.
  [[nodiscard]] MipsInstruction at(std::uint32_t pointer) const;
  [[nodiscard]] MipsInstruction before(std::uint32_t pointer) const {
    return at(start_before(pointer));
  }
  [[nodiscard]] bool holds(std::uint32_t pointer) const { return !elf_.bytes_at(pointer).empty(); }
  // The pointer after the instruction and its delay slot.
  [[nodiscard]] std::uint32_t end_of(const MipsInstruction& instruction) const;

  // Calls `visit` with each instruction in turn, and skips the constants among them.
  void sweep(AddressRange range, const std::function<void(const MipsInstruction&)>& visit) const;

  // Of a jump or call.
  [[nodiscard]] Contents destination_of(const MipsInstruction& instruction) const;
  // Just before the instruction, as far as the few that lead to it show.
  [[nodiscard]] Contents contents_of(unsigned name, std::uint32_t pointer) const;
  // Nothing unless the instruction loads from the GOT, or from among the code.
  [[nodiscard]] Contents loaded_by(const MipsInstruction& instruction) const;

 private:
  [[nodiscard]] std::uint32_t start_before(std::uint32_t pointer) const;
  [[nodiscard]] std::optional<MipsInstruction> predecessor_of(std::uint32_t pointer) const;
  [[nodiscard]] std::uint32_t number_at(std::uint32_t address, std::size_t size) const {
    return static_cast<std::uint32_t>(elf_.number_at(address, size));
  }

  const ElfFile& elf_;
  AddressRange got_;
  std::uint64_t first_import_ = ~std::uint64_t{0};  // The words before it are the file's own.
};

}  // namespace braid::binary
