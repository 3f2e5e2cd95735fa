// One of the guest's instructions, with what the fast translator has to know of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <braid/emulator/guest.hpp>
#include <braid/emulator/native/decoder/comparison.hpp>

namespace braid::runtime::native {

// An instruction's bytes. They have room to grow by a prefix.
struct Encoding {
  std::array<std::uint8_t, 16> bytes{};
  std::uint8_t size = 0;
  std::uint8_t opcode = 0;  // Where the prefixes end, REX included. That may be at a VEX.
  std::uint8_t modrm = 0;
  std::uint8_t operand_end = 0;  // Where an immediate would start.
  std::uint8_t high_bits = 0;    // Those of the operand's index and base, as REX has them.
  bool has_rex = false;

  [[nodiscard]] ByteView view() const { return {bytes.data(), size}; }

  // For an operand that is relative to the program counter. `base` is r8, r9, r10 or r11.
  [[nodiscard]] Encoding based_on(Register base, std::int32_t displacement) const;
};

struct Instruction {
  enum class Kind : std::uint8_t {
    declined,  // It is not on the allow-list.
    nothing,
    ordinary,
    repeated,  // `rep movs` or `rep stos`.
    jump,
    conditional_jump,
    counting_jump,  // `loop` or `jrcxz`, which have only a short form.
    call,
    indirect_jump,
    indirect_call,
    function_return,
    system_call,
  };

  Address pc = 0;
  std::uint8_t length = 0;
  Kind kind = Kind::declined;
  std::uint8_t opcode = 0;  // Its last byte, which has a jump's condition.
  Address destination = 0;  // Of a direct jump or call.

  // What the host runs in its place. It uses GS for FS.
  Encoding copy{};
  std::optional<Address> relative_operand{};  // Its address, if that depends on `pc`.

  std::uint16_t registers = 0;  // A bit for each general one that it names.
  bool reads_scratch = false;   // This includes a write that may leave some of the old value.
  bool writes_scratch = false;
  std::uint32_t flags_read = all_flags;
  std::uint32_t flags_overwritten = 0;

  Comparing comparing{};

  [[nodiscard]] Address next() const { return pc + length; }

  // An instruction that loads this one's ModRM operand into the scratch register.
  [[nodiscard]] Instruction as_load(unsigned width) const;
};

// Nothing if `code` ends within the instruction.
[[nodiscard]] std::optional<Instruction> decode(ByteView code, Address pc);

}  // namespace braid::runtime::native
