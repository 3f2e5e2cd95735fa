// One decoded instruction, and what it does to the flow of control.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace braid::binary {

enum class InstructionSet : std::uint8_t { x86_64, x86_32, arm, thumb, aarch64, mips, mips16 };

// Whether a pointer to such code has its lowest bit set. Flags called `thumb` mean either.
[[nodiscard]] constexpr bool is_compressed(InstructionSet set) {
  return set == InstructionSet::thumb || set == InstructionSet::mips16;
}

// Where control goes after an instruction. Nothing runs after a trap, such as `ud2`.
enum class Flow : std::uint8_t { next, jump, call, ret, trap };

struct Instruction {
  std::uint32_t offset = 0;   // In the file.
  std::uint64_t address = 0;  // As a disassembler shows it.
  std::uint32_t size = 0;
  // On MIPS, a jump takes effect only after the next instruction, which is in its "delay slot".
  // `size` includes that instruction, and this is its share.
  std::uint32_t delay_slot = 0;
  InstructionSet set = InstructionSet::x86_64;
  std::string mnemonic{};
  std::string operands{};  // On x86, in Intel's syntax.
  Flow flow = Flow::next;
  bool conditional = false;
  std::optional<std::uint64_t> target{};  // The address that a direct jump or call goes to.
  bool target_is_compressed = false;
  std::optional<std::uint64_t> slot{};  // The fixed address of an indirect target.
  // The addresses of the constant that an ARM or MIPS16 instruction loads from among the code, if
  // any.
  std::uint64_t literal_begin = 0;
  std::uint64_t literal_end = 0;

  [[nodiscard]] std::uint32_t end() const { return offset + size; }
  [[nodiscard]] std::uint32_t end_without_slot() const { return end() - delay_slot; }
  // Whether the next instruction may run after this one, if every call returns.
  [[nodiscard]] bool falls_through() const {
    return conditional || flow == Flow::next || flow == Flow::call;
  }
  [[nodiscard]] std::string text() const {
    return operands.empty() ? mnemonic : mnemonic + ' ' + operands;
  }
};

}  // namespace braid::binary
