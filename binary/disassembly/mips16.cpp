#include <array>

#include <fmt/core.h>

#include <braid/binary/disassembly/mips_instruction.hpp>
#include <braid/binary/parsing.hpp>

namespace braid::binary {
namespace {

using Kind = MipsInstruction::Kind;

constexpr unsigned jal_opcode = 0x03;
constexpr unsigned extend_opcode = 0x1e;  // A prefix that widens the next instruction's immediate.

// An immediate, as it is without that prefix.
struct Immediate {
  unsigned bits = 0;
  unsigned shift = 0;
  bool is_signed = false;
};

// In `operands` and `roles`, x, y, z and w are fields for the eight usual registers, and m and n
// are a move's for all 32. S is sp, R is ra, P is the program counter, and T is t8, which holds the
// result of a comparison. i is the immediate, t the target, l the list of `save`, and b all the
// bits.
struct Form {
  std::uint16_t mask;
  std::uint16_t bits;
  std::string_view mnemonic;
  std::string_view operands;
  std::string_view roles = "---";  // The result, the base and the operand.
  Kind kind = Kind::other;
  Immediate immediate{};
};

// The first that matches applies.
constexpr Form forms[] = {
    {0xffff, 0x6500, "nop", ""},
    {0xf800, 0x0000, "addiu", "x, S, i", "xS-", Kind::add, {8, 2}},
    {0xf800, 0x0800, "addiu", "x, P, i", "x--", Kind::other, {8, 2}},
    {0xf800, 0x1000, "b", "t", "---", Kind::other, {11, 0, true}},
    {0xfc00, 0x1800, "jal", "t", "R--"},
    {0xfc00, 0x1c00, "jalx", "t", "R--"},
    {0xf800, 0x2000, "beqz", "x, t", "-x-", Kind::other, {8, 0, true}},
    {0xf800, 0x2800, "bnez", "x, t", "-x-", Kind::other, {8, 0, true}},
    {0xf803, 0x3000, "sll", "x, y, i", "xy-"},
    {0xf803, 0x3002, "srl", "x, y, i", "xy-"},
    {0xf803, 0x3003, "sra", "x, y, i", "xy-"},
    {0xf810, 0x4000, "addiu", "y, x, i", "yx-", Kind::add, {4, 0, true}},
    {0xf800, 0x4800, "addiu", "x, i", "xx-", Kind::add, {8, 0, true}},
    {0xf800, 0x5000, "slti", "x, i", "Tx-", Kind::other, {8}},
    {0xf800, 0x5800, "sltiu", "x, i", "Tx-", Kind::other, {8}},
    {0xff00, 0x6000, "bteqz", "t", "-T-", Kind::other, {8, 0, true}},
    {0xff00, 0x6100, "btnez", "t", "-T-", Kind::other, {8, 0, true}},
    {0xff00, 0x6200, "sw", "R, i(S)", "-SR", Kind::store, {8, 2}},
    {0xff00, 0x6300, "addiu", "S, i", "SS-", Kind::add, {8, 3, true}},
    {0xff80, 0x6400, "restore", "l", "---", Kind::restore},
    {0xff80, 0x6480, "save", "l", "---", Kind::save},
    {0xff00, 0x6500, "move", "m, w", "mw-", Kind::add},
    {0xff00, 0x6700, "move", "y, n", "yn-", Kind::add},
    {0xf800, 0x6800, "li", "x, i", "x--", Kind::add, {8}},
    {0xf800, 0x7000, "cmpi", "x, i", "Tx-", Kind::other, {8}},
    {0xf800, 0x8000, "lb", "y, i(x)", "yx-", Kind::access, {5}},
    {0xf800, 0x8800, "lh", "y, i(x)", "yx-", Kind::access, {5, 1}},
    {0xf800, 0x9000, "lw", "x, i(S)", "xS-", Kind::load, {8, 2}},
    {0xf800, 0x9800, "lw", "y, i(x)", "yx-", Kind::load, {5, 2}},
    {0xf800, 0xa000, "lbu", "y, i(x)", "yx-", Kind::access, {5}},
    {0xf800, 0xa800, "lhu", "y, i(x)", "yx-", Kind::access, {5, 1}},
    {0xf800, 0xb000, "lw", "x, i(P)", "x--", Kind::load, {8, 2}},
    {0xf800, 0xc000, "sb", "y, i(x)", "-xy", Kind::access, {5}},
    {0xf800, 0xc800, "sh", "y, i(x)", "-xy", Kind::access, {5, 1}},
    {0xf800, 0xd000, "sw", "x, i(S)", "-Sx", Kind::store, {8, 2}},
    {0xf800, 0xd800, "sw", "y, i(x)", "-xy", Kind::store, {5, 2}},
    {0xf803, 0xe001, "addu", "z, x, y", "zxy", Kind::add},
    {0xf803, 0xe003, "subu", "z, x, y", "zxy", Kind::subtract},
    {0xffff, 0xe820, "jr", "R", "-R-"},
    {0xffff, 0xe8a0, "jrc", "R", "-R-"},
    {0xf8ff, 0xe800, "jr", "x", "-x-"},
    {0xf8ff, 0xe880, "jrc", "x", "-x-"},
    {0xf8ff, 0xe840, "jalr", "x", "Rx-"},
    {0xf8ff, 0xe8c0, "jalrc", "x", "Rx-"},
    {0xf81f, 0xe802, "slt", "x, y", "Txy"},
    {0xf81f, 0xe803, "sltu", "x, y", "Txy"},
    {0xf81f, 0xe804, "sllv", "y, x", "yyx"},
    {0xf81f, 0xe805, "break", ""},
    {0xffff, 0xe809, "entry", ""},
    {0xf81f, 0xe806, "srlv", "y, x", "yyx"},
    {0xf81f, 0xe807, "srav", "y, x", "yyx"},
    {0xf81f, 0xe80a, "cmp", "x, y", "Txy"},
    {0xf81f, 0xe80b, "neg", "x, y", "xy-"},
    {0xf81f, 0xe80c, "and", "x, y", "xxy"},
    {0xf81f, 0xe80d, "or", "x, y", "xxy"},
    {0xf81f, 0xe80e, "xor", "x, y", "xxy"},
    {0xf81f, 0xe80f, "not", "x, y", "xy-"},
    {0xf8ff, 0xe810, "mfhi", "x", "x--"},
    {0xf8ff, 0xe812, "mflo", "x", "x--"},
    {0xf8ff, 0xe811, "zeb", "x", "xx-"},
    {0xf8ff, 0xe831, "zeh", "x", "xx-"},
    {0xf8ff, 0xe891, "seb", "x", "xx-"},
    {0xf8ff, 0xe8b1, "seh", "x", "xx-"},
    {0xf81f, 0xe818, "mult", "x, y", "-xy"},
    {0xf81f, 0xe819, "multu", "x, y", "-xy"},
    {0xf81f, 0xe81a, "div", "x, y", "-xy"},
    {0xf81f, 0xe81b, "divu", "x, y", "-xy"},
    {0x0000, 0x0000, ".inst", "b"},
};

// The halfword with the opcode, and the prefix or 0.
struct Halves {
  explicit Halves(std::uint32_t bits)
      : main(bits >> 27 == jal_opcode ? bits >> 16 : bits & 0xffff),
        prefix(bits >> 27 == extend_opcode ? bits >> 16 : 0),
        form(*std::ranges::find_if(
            forms, [&](const Form& each) { return (main & each.mask) == each.bits; })) {}

  [[nodiscard]] std::optional<unsigned> register_for(char letter) const {
    const auto usual = [&](unsigned shift) {
      const unsigned field = main >> shift & 7;
      return field < 2 ? 16 + field : field;
    };
    // clang-format off
    switch (letter) {
      case 'x': return usual(8);
      case 'y': return usual(5);
      case 'z': return usual(2);
      case 'w': return usual(0);
      case 'm': return (main & 0x18) | (main >> 5 & 7);
      case 'n': return main & 31;
      case 'S': return MipsInstruction::sp;
      case 'R': return MipsInstruction::ra;
      case 'T': return MipsInstruction::t8;
      default:  return std::nullopt;
    }
    // clang-format on
  }

  [[nodiscard]] std::int64_t immediate() const {
    if (form.kind == Kind::save || form.kind == Kind::restore) {
      const std::int64_t size = 8 * ((prefix & 0xf0) | (main & 15));
      return (form.kind == Kind::save ? -1 : 1) * (size == 0 && prefix == 0 ? 128 : size);
    }
    if (main >> 11 == 0x06) return prefix != 0 ? prefix >> 6 & 31 : ((main >> 2) - 1) % 8 + 1;
    const auto [bits, shift, is_signed] = form.immediate;
    if (bits == 0) return 0;
    if (prefix == 0) {
      const unsigned field = main & ((1U << bits) - 1);
      return (is_signed ? sign_extended(field, bits) : field) * (1 << shift);
    }
    if (bits == 4) return sign_extended((prefix & 15) << 11 | (prefix & 0x7f0) | (main & 15), 15);
    const unsigned wide = (prefix & 31) << 11 | (prefix & 0x7e0) | (main & 31);
    return is_among(form.mnemonic, {"li", "cmpi"}) ? wide : sign_extended(wide, 16);
  }

  unsigned main;
  unsigned prefix;
  const Form& form;
};

void find_flow(const Halves& halves, MipsInstruction& decoded) {
  const std::string_view name = halves.form.mnemonic;
  if (name == "break") {
    decoded.flow = Flow::trap;
  } else if (name.starts_with('b')) {
    decoded.flow = Flow::jump;
    decoded.conditional = name != "b";
    decoded.target =
        decoded.next() + 2 * static_cast<std::uint32_t>(std::exchange(decoded.immediate, 0));
  } else if (name.starts_with('j')) {
    decoded.flow = name.starts_with("jal")               ? Flow::call
                   : decoded.base == MipsInstruction::ra ? Flow::ret
                                                         : Flow::jump;
    decoded.has_delay_slot = !name.ends_with('c');  // "Compact".
  }
  if (halves.main >> 11 == jal_opcode) {
    const std::uint32_t index =
        (halves.main & 31) << 21 | (halves.main >> 5 & 31) << 16 | (decoded.bits & 0xffff);
    decoded.target = (decoded.next() & 0xf000'0000) | index << 2 | (name == "jal" ? 1 : 0);
  }
}

// Capstone's way with numbers.
std::string number_text(std::int64_t number) {
  return std::abs(number) < 10 ? std::to_string(number) : fmt::format("{:#x}", number);
}

// The frame's size, and the registers other than arguments.
std::string list_text(const Halves& halves) {
  const unsigned further = halves.prefix >> 8 & 7;
  std::string text = number_text(std::abs(halves.immediate()));
  if ((halves.main & 0x40) != 0) text += ", $ra";
  if ((halves.main & 0x20) != 0) text += ", $s0";
  if ((halves.main & 0x10) != 0) text += ", $s1";
  if (further > 0) text += further == 1 ? ", $s2" : fmt::format(", $s2-$s{}", further + 1);
  return text;
}

}  // namespace

bool starts_wide_mips16(std::uint32_t halfword) {
  return halfword >> 11 == jal_opcode || halfword >> 11 == extend_opcode;
}

MipsInstruction decode_mips16(std::uint32_t pointer, std::uint32_t first_halfword,
                              std::uint32_t second_halfword) {
  const bool is_wide = starts_wide_mips16(first_halfword);
  const std::uint32_t bits = is_wide ? first_halfword << 16 | second_halfword : first_halfword;
  const Halves halves(bits);
  const Form& form = halves.form;
  MipsInstruction decoded{.pointer = pointer,
                          .bits = bits,
                          .size = is_wide ? 4U : 2U,
                          .kind = form.kind,
                          .result = halves.register_for(form.roles[0]).value_or(0),
                          .base = halves.register_for(form.roles[1]).value_or(0),
                          .operand = halves.register_for(form.roles[2]).value_or(0),
                          .immediate = static_cast<std::int32_t>(halves.immediate())};
  if (form.operands == "l") {
    const bool saves_fp = (halves.prefix >> 8 & 7) == 7;
    decoded.saved = (halves.main >> 6 & 1) << MipsInstruction::ra | (saves_fp ? 1U : 0U)
                                                                        << MipsInstruction::fp;
  } else if (form.operands == "x, i(P)") {
    decoded.literal = pointer / 4 * 4 + static_cast<std::uint32_t>(decoded.immediate);
  }
  find_flow(halves, decoded);
  return decoded;
}

std::pair<std::string, std::string> mips16_text(const MipsInstruction& instruction) {
  constexpr std::array names = {"zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2",
                                "t3",   "t4", "t5", "t6", "t7", "s0", "s1", "s2", "s3", "s4", "s5",
                                "s6",   "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra"};
  const Halves halves(instruction.bits);
  const auto text_for = [&](char letter) -> std::string {
    if (const auto number = halves.register_for(letter))
      return fmt::format("${}", names.at(*number));
    // clang-format off
    switch (letter) {
      case 'P': return "$pc";
      case 'i': return number_text(instruction.immediate);
      case 't': return number_text(instruction.target.value_or(0) & ~1U);
      case 'l': return list_text(halves);
      case 'b': return number_text(instruction.bits);
      default:  return {letter};
    }
    // clang-format on
  };
  std::string operands;
  for (const char letter : halves.form.operands) operands += text_for(letter);
  return {std::string(halves.form.mnemonic), operands};
}

}  // namespace braid::binary
