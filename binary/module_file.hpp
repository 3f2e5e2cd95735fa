// What a module's file says about its code: addresses, functions, source lines and instructions.
// Code is named by its offset in the file, as in a CodeLocation.
// A file that is missing, damaged or not ELF gives no answers, and no error either.
#pragma once

#include <braid/binary/disassembly/arm_modes.hpp>
#include <braid/binary/disassembly/decoder.hpp>
#include <braid/binary/elf/imports.hpp>
#include <braid/binary/functions/source_map.hpp>

namespace braid::binary {

// It reads lazily, so one object serves one thread.
class ModuleFile {
 public:
  explicit ModuleFile(const std::string& path) : elf_(path), debug_info_(path, elf_) {}

  [[nodiscard]] const ElfFile& elf() const { return elf_; }
  [[nodiscard]] bool readable() const { return elf_.segment(PT_LOAD) != nullptr; }
  [[nodiscard]] std::vector<Symbol> symbols() const { return debug_info_.symbols(); }
  [[nodiscard]] const Imports& imports() const;
  [[nodiscard]] const MipsCode& mips() const { return decoder_.mips(); }

  // Addresses are those that a disassembler shows.
  [[nodiscard]] auto address_of(std::uint32_t offset) const { return elf_.address_of(offset); }
  [[nodiscard]] auto offset_at(std::uint64_t address) const { return elf_.offset_at(address); }
  // The addresses that the loaded file spans.
  [[nodiscard]] AddressRange extent() const;

  // The functions are in order, and none overlaps another.
  [[nodiscard]] std::span<const Function> functions() const;
  [[nodiscard]] const Function* function_at(std::uint32_t offset) const;
  [[nodiscard]] const Function* function_named(std::string_view symbol) const;

  // The innermost inlined function first. Without debug information it is the function alone, or
  // nothing. For a return address, ask about the byte before it.
  [[nodiscard]] std::vector<SourceFrame> frames_at(std::uint32_t offset) const;

  // By source file. Empty without line information.
  [[nodiscard]] std::map<std::string, std::vector<Statement>> statements() const;

  // Without `set`, ARM code is told from Thumb code as ArmModes does, and MIPS16 as MipsCode does.
  [[nodiscard]] std::optional<Instruction> instruction_at(
      std::uint32_t offset, std::optional<InstructionSet> set = {}) const;

  // The instruction at an address, for a caller that knows whether it is Thumb or MIPS16.
  [[nodiscard]] std::optional<Instruction> decode(std::uint64_t address, bool thumb) const;

  // The instruction at the offset, with its neighbours in the same function. A delay slot has an
  // entry of its own.
  [[nodiscard]] std::vector<Instruction> listing(std::uint32_t offset, std::size_t before,
                                                 std::size_t after) const;

  // The function that a call or jump enters, such as "parse" or "memcmp@plt". Empty if none.
  [[nodiscard]] std::string callee_of(const Instruction& instruction) const;

 private:
  [[nodiscard]] const SourceMap& source_map() const;

  ElfFile elf_;
  DebugInfo debug_info_;
  mutable Decoder decoder_{elf_};
  mutable std::optional<std::vector<Function>> functions_;
  mutable std::optional<SourceMap> source_map_;
  mutable std::optional<ArmModes> arm_modes_;
  mutable std::optional<Imports> imports_;
};

}  // namespace braid::binary
