// What an instruction of MIPS32 or MIPS16e does, in the same terms for both. MIPS16e is the
// compressed form in which OpenWrt builds most programs.
//
// A "pointer" is an instruction's address, with the lowest bit set for MIPS16e, as the CPU has it.
#pragma once

#include <utility>

#include <braid/binary/disassembly/instruction.hpp>

namespace braid::binary {

struct MipsInstruction {
  enum Register : std::uint8_t { zero = 0, t8 = 24, t9 = 25, gp = 28, sp = 29, fp = 30, ra = 31 };

  enum class Kind : std::uint8_t {
    other,
    add,       // result = base + operand + immediate. That includes moves and constants.
    subtract,  // result = base - operand
    set_bits,  // result = base | immediate
    load,      // result = the word at base + immediate, or at `literal`
    store,     // The word at base + immediate = operand
    access,    // Any other use of the memory at base + immediate.
    save,      // sp += immediate, which is negative, with the registers `saved` atop the new frame.
    restore,   // The reverse.
  };

  std::uint32_t pointer = 0;
  std::uint32_t bits = 0;  // Of MIPS16e, with the first halfword above the second.
  std::uint32_t size = 4;  // Without a delay slot.
  Kind kind = Kind::other;
  unsigned result = zero;  // The register that it writes.
  unsigned base = zero;    // Also the register that it jumps through, or the first that it tests.
  unsigned operand = zero;
  std::int32_t immediate = 0;
  std::uint32_t saved = 0;    // A bit for each of ra and fp.
  std::uint32_t literal = 0;  // The address of a constant among the code.
  Flow flow = Flow::next;
  bool conditional = false;
  bool has_delay_slot = false;
  std::optional<std::uint32_t> target{};  // A pointer.

  [[nodiscard]] std::uint32_t next() const { return pointer + size; }
  [[nodiscard]] bool falls_through() const {
    return conditional || flow == Flow::next || flow == Flow::call;
  }
  [[nodiscard]] bool is_move() const {
    return kind == Kind::add && operand == zero && immediate == 0;
  }
  // How far it moves the stack pointer by a constant. Making a frame is negative.
  [[nodiscard]] std::int32_t stack_step() const {
    const bool adds = kind == Kind::add && result == sp && base == sp && operand == zero;
    return adds || kind == Kind::save || kind == Kind::restore ? immediate : 0;
  }
  // Where it stores ra or fp, from the stack pointer as it is afterwards.
  [[nodiscard]] std::optional<std::int32_t> place_of_saved(Register which) const {
    if (kind == Kind::store && base == sp && operand == which) return immediate;
    if (kind != Kind::save || (saved >> which & 1) == 0) return std::nullopt;
    return -immediate - (which == fp && (saved >> ra & 1) != 0 ? 8 : 4);
  }
};

[[nodiscard]] MipsInstruction decode_mips32(std::uint32_t pointer, std::uint32_t word);
[[nodiscard]] MipsInstruction decode_mips16(std::uint32_t pointer, std::uint32_t first_halfword,
                                            std::uint32_t second_halfword);

// Whether a compiler might write this word in a program of MIPS32.
[[nodiscard]] bool is_usual_mips32(std::uint32_t word);

// Whether an instruction of MIPS16e that starts with this halfword has a second.
[[nodiscard]] bool starts_wide_mips16(std::uint32_t halfword);

// The mnemonic and the operands, in Capstone's style for MIPS32.
[[nodiscard]] std::pair<std::string, std::string> mips16_text(const MipsInstruction& instruction);

}  // namespace braid::binary
