// What a module's file says about its code: addresses, functions, source lines and instructions.
// Code is named by its offset in the file, as in a CodeLocation.
//
// Separate debug files are found on this machine, by build id or debug link; the network is never
// used. A file that is missing, damaged or no ELF file gives no answers, and no error either.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <braid/binary/disassembly/instruction.hpp>
#include <braid/binary/functions/function.hpp>

namespace braid::detail {

// It reads lazily, so one object serves one thread.
class ModuleFile {
 public:
  explicit ModuleFile(const std::string& path);
  ~ModuleFile();
  ModuleFile(const ModuleFile&) = delete;
  ModuleFile& operator=(const ModuleFile&) = delete;

  [[nodiscard]] bool readable() const;

  // Addresses are those that a disassembler shows.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint32_t offset) const;
  [[nodiscard]] std::optional<std::uint32_t> offset_at(std::uint64_t address) const;

  struct Extent {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };
  // The addresses that the loaded file spans.
  [[nodiscard]] Extent extent() const;
  // The offsets of each executable section.
  [[nodiscard]] std::vector<Extent> code() const;

  // From symbols, and otherwise from unwinding tables. In order, and none overlaps another.
  [[nodiscard]] std::span<const Function> functions() const;
  [[nodiscard]] const Function* function_at(std::uint32_t offset) const;

  // The innermost inlined function first. Without debug information it is the function alone, or
  // nothing. For a return address, ask about the byte before it.
  [[nodiscard]] std::vector<SourceFrame> frames_at(std::uint32_t offset) const;

  // By source file. Empty without line information.
  [[nodiscard]] std::map<std::string, std::vector<Statement>> statements() const;

  // Without `set`, ARM is told from Thumb by symbols, or else by the look of the code.
  [[nodiscard]] std::optional<Instruction> instruction_at(
      std::uint32_t offset, std::optional<InstructionSet> set = {}) const;

  // That instruction, with up to so many before and after it in its function.
  [[nodiscard]] std::vector<Instruction> listing(std::uint32_t offset, std::size_t before,
                                                 std::size_t after) const;

  // The function that a call or jump enters, such as "parse" or "memcmp@plt". Empty if none.
  [[nodiscard]] std::string callee_of(const Instruction& instruction) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace braid::detail
