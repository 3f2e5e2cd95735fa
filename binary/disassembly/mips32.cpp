#include <braid/binary/disassembly/mips_instruction.hpp>

namespace braid::binary {
namespace {

using Kind = MipsInstruction::Kind;

void set_transfer(MipsInstruction& decoded, Flow flow, std::optional<std::uint32_t> target = {}) {
  decoded.flow = flow;
  decoded.target = target;
  decoded.has_delay_slot = true;
  decoded.result = flow == Flow::call ? MipsInstruction::ra : MipsInstruction::zero;
}

void set_branch(MipsInstruction& decoded, Flow flow, bool is_always_taken) {
  set_transfer(decoded, flow, decoded.next() + 4 * static_cast<std::uint32_t>(decoded.immediate));
  decoded.conditional = !is_always_taken;
  decoded.immediate = 0;
}

// Opcode 0, whose function is in the lowest bits.
void decode_special(MipsInstruction& decoded) {
  const unsigned function = decoded.bits & 63;
  decoded.result = decoded.bits >> 11 & 31;
  decoded.immediate = function < 4 ? static_cast<std::int32_t>(decoded.bits >> 6 & 31) : 0;
  if (function == 0x08) {  // jr
    set_transfer(decoded, decoded.base == MipsInstruction::ra ? Flow::ret : Flow::jump);
  } else if (function == 0x09) {  // jalr
    set_transfer(decoded, Flow::call);
  } else if (function == 0x21 || (function == 0x25 && decoded.operand == 0)) {  // addu, move
    decoded.kind = Kind::add;
  } else if (function == 0x23) {  // subu
    decoded.kind = Kind::subtract;
  } else if (function == 0x0c || function == 0x0d || function >= 0x30) {  // syscall, break, traps
    decoded.result = MipsInstruction::zero;
    const bool always_traps = function == 0x34 && decoded.base == decoded.operand;  // teq
    if (function == 0x0d || always_traps) decoded.flow = Flow::trap;
  }
}

// The opcodes from 0x20.
void decode_access(MipsInstruction& decoded, unsigned opcode) {
  decoded.kind = opcode == 0x23 ? Kind::load : opcode == 0x2b ? Kind::store : Kind::access;
  const bool loads = opcode < 0x28 || opcode == 0x30;  // The last is `ll`.
  if (loads) decoded.result = std::exchange(decoded.operand, MipsInstruction::zero);
}

// The opcodes from 0x08 to 0x0f.
void decode_immediate(MipsInstruction& decoded, unsigned opcode) {
  decoded.result = std::exchange(decoded.operand, MipsInstruction::zero);
  if (opcode >= 0x0c) decoded.immediate &= 0xffff;
  if (opcode == 0x0d) decoded.kind = Kind::set_bits;                                      // ori
  if (opcode == 0x0f) decoded.immediate = static_cast<std::int32_t>(decoded.bits << 16);  // lui
  if (opcode == 0x09 || opcode == 0x0f) decoded.kind = Kind::add;
}

// `mul` and `seb` write rd. `ext`, `ins`, `rdhwr` and the moves from the FPU write rt.
unsigned result_of_other(std::uint32_t word) {
  const unsigned opcode = word >> 26;
  if (opcode == 0x1c || (opcode == 0x1f && (word & 63) == 0x20)) return word >> 11 & 31;
  return opcode == 0x1f || (opcode == 0x11 && (word >> 21 & 31) < 4) ? word >> 16 & 31 : 0;
}

constexpr std::uint64_t set_of(std::initializer_list<unsigned> numbers) {
  std::uint64_t set = 0;
  for (const unsigned number : numbers) set |= std::uint64_t{1} << number;
  return set;
}

// Each function leaves some fields at zero.
bool is_usual_special(std::uint32_t word) {
  const unsigned function = word & 63;
  const auto is_in = [&](std::initializer_list<unsigned> functions) {
    return (set_of(functions) >> function & 1) != 0;
  };
  if (is_in({0x00, 0x02, 0x03})) return word >> 22 == 0;  // Shifts by a constant.
  if (is_in({0x01, 0x06, 0x08, 0x09, 0x0c, 0x0d, 0x0f, 0x34})) return true;
  const bool has_three_registers =
      is_in({0x04, 0x07, 0x0a, 0x0b, 0x21, 0x23, 0x24, 0x25, 0x26, 0x27, 0x2a, 0x2b});
  const bool uses_hi_or_lo = is_in({0x10, 0x11, 0x12, 0x13, 0x18, 0x19, 0x1a, 0x1b});
  return (has_three_registers || uses_hi_or_lo) && (word >> 6 & 31) == 0;
}

}  // namespace

MipsInstruction decode_mips32(std::uint32_t pointer, std::uint32_t word) {
  const unsigned opcode = word >> 26;
  const unsigned rs = word >> 21 & 31;
  const unsigned rt = word >> 16 & 31;
  MipsInstruction decoded{.pointer = pointer,
                          .bits = word,
                          .base = rs,
                          .operand = rt,
                          .immediate = static_cast<std::int16_t>(word)};
  if (opcode == 0) {
    decode_special(decoded);
  } else if (opcode >= 0x20) {
    decode_access(decoded, opcode);
  } else if (opcode >= 0x08 && opcode <= 0x0f) {
    decode_immediate(decoded, opcode);
  } else if (opcode == 0x02 || opcode == 0x03 || opcode == 0x1d) {  // j, jal, jalx
    const std::uint32_t address = (decoded.next() & 0xf000'0000) | (word << 6 >> 4);
    decoded = {.pointer = pointer, .bits = word};
    set_transfer(decoded, opcode == 0x02 ? Flow::jump : Flow::call,
                 address | (opcode == 0x1d ? 1 : 0));
  } else if ((opcode & ~0x13U) == 0x04) {  // beq, bne, blez, bgtz, and their "likely" forms
    set_branch(decoded, Flow::jump, opcode % 4 == 0 && rs == rt);
  } else if (opcode == 0x01 && (rt & ~0x13U) == 0) {  // bltz, bgez, and the forms that link
    decoded.operand = MipsInstruction::zero;
    set_branch(decoded, rt >= 0x10 ? Flow::call : Flow::jump, rs == 0 && rt % 2 == 1);
  } else if (opcode == 0x11 && rs == 8) {  // bc1f, bc1t
    decoded.base = decoded.operand = MipsInstruction::zero;
    set_branch(decoded, Flow::jump, false);
  } else {
    decoded.result = result_of_other(word);
    decoded.immediate = 0;
  }
  return decoded;
}

bool is_usual_mips32(std::uint32_t word) {
  // These are reserved, or are for the kernel, for 64 bits or for coprocessors.
  constexpr std::uint64_t other_opcodes =
      set_of({0x08, 0x10, 0x12, 0x18, 0x19, 0x1a, 0x1b, 0x1e, 0x27, 0x2c, 0x2d,
              0x2f, 0x32, 0x34, 0x36, 0x37, 0x3a, 0x3b, 0x3c, 0x3e, 0x3f});
  const unsigned opcode = word >> 26;
  const unsigned rs = word >> 21 & 31;
  const unsigned rt = word >> 16 & 31;
  if (opcode == 0x00) return is_usual_special(word);
  if (opcode == 0x01) return (rt & ~0x13U) == 0;
  if (opcode == 0x0f) return rs == 0;             // lui
  if ((opcode & ~0x11U) == 0x06) return rt == 0;  // blez, bgtz
  // Nothing is loaded or computed into the register zero, or into the kernel's two.
  const bool writes_rt = (opcode >= 0x09 && opcode <= 0x0e) || (opcode >= 0x20 && opcode <= 0x26);
  if (writes_rt && (rt == 0 || rt == 26 || rt == 27)) return false;
  return (other_opcodes >> opcode & 1) == 0;
}

}  // namespace braid::binary
