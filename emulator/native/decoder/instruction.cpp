#include <braid/emulator/native/decoder/instruction.hpp>

#include <algorithm>

#include <braid/emulator/native/decoder/allow_list.hpp>

namespace braid::runtime::native {
namespace {

using Kind = Instruction::Kind;
using DecodedOperands = std::span<const ZydisDecodedOperand>;

constexpr std::uint8_t fs_prefix = 0x64;
constexpr std::uint8_t gs_prefix = 0x65;
constexpr std::uint8_t address_size_prefix = 0x67;
constexpr std::uint8_t rep_prefix = 0xf3;  // The one before it is `repne`.
constexpr std::uint8_t rex = 0x40;
constexpr std::uint8_t rex_w = 8;
constexpr std::uint8_t rex_r = 4;
constexpr std::uint8_t rex_b = 1;
constexpr std::uint8_t long_vex = 0xc4;
constexpr std::uint8_t short_vex = 0xc5;
constexpr std::uint8_t prefetchw = 0x0d;
constexpr std::uint8_t modrm_reg = 0x38;

// The guest's CPU lacks these extensions, so their instructions do nothing.
const ZydisDecoder decoder = [] {
  ZydisDecoder made;
  ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  for (const auto mode :
       {ZYDIS_DECODER_MODE_CET, ZYDIS_DECODER_MODE_CLDEMOTE, ZYDIS_DECODER_MODE_MPX}) {
    ZydisDecoderEnableMode(&made, mode, ZYAN_FALSE);
  }
  return made;
}();

bool has(const ZydisDecodedInstruction& decoded, ZydisInstructionAttributes attributes) {
  return (decoded.attributes & attributes) != 0;
}

auto prefixes_of(const ZydisDecodedInstruction& decoded) {
  return std::span(decoded.raw.prefixes).first(decoded.raw.prefix_count);
}

// CPUs disagree on what an operand size of 16 bits does to a jump.
Kind kind_of_jump(const ZydisDecodedInstruction& decoded) {
  if (decoded.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
      (has(decoded, ZYDIS_ATTRIB_HAS_OPERANDSIZE) && decoded.raw.rex.W == 0)) {
    return Kind::declined;
  }
  const bool is_direct = decoded.raw.imm[0].is_relative != 0;
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      return is_direct ? Kind::jump : Kind::indirect_jump;
    case ZYDIS_MNEMONIC_CALL:
      return is_direct ? Kind::call : Kind::indirect_call;
    case ZYDIS_MNEMONIC_RET:
      return decoded.operand_count_visible == 0 ? Kind::function_return : Kind::declined;
    default:
      if (decoded.opcode >> 4 == 7 || decoded.opcode >> 4 == 8) return Kind::conditional_jump;
      return decoded.opcode >> 2 == 0xe0 >> 2 && decoded.address_width == 64 ? Kind::counting_jump
                                                                             : Kind::declined;
  }
}

// TCG ends a long repetition now and then, to count work. Only some have a count that says so.
Kind kind_of_string(const ZydisDecodedInstruction& decoded) {
  if (has(decoded, ZYDIS_ATTRIB_HAS_REP)) return Kind::repeated;
  const auto repeats = [](const auto& prefix) { return (prefix.value | 1) == rep_prefix; };
  return std::ranges::any_of(prefixes_of(decoded), repeats) ? Kind::declined : Kind::ordinary;
}

// The host ignores a REX prefix that is not the last, but QEMU does not.
bool has_stray_rex(const ZydisDecodedInstruction& decoded) {
  return std::ranges::any_of(prefixes_of(decoded), [](const auto& prefix) {
    return prefix.value >> 4 == rex >> 4 && prefix.type == ZYDIS_PREFIX_TYPE_IGNORED;
  });
}

Kind kind_of(const ZydisDecodedInstruction& decoded, DecodedOperands operands) {
  if (has_stray_rex(decoded)) return Kind::declined;
  // Only Intel's CPUs let `prefetchw` name a register.
  if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP)
    return decoded.opcode == prefetchw ? Kind::declined : Kind::nothing;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL && decoded.length == 2) return Kind::system_call;
  if (decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE) return kind_of_jump(decoded);
  if (!may_copy(decoded, operands)) return Kind::declined;
  return decoded.meta.category == ZYDIS_CATEGORY_STRINGOP ? kind_of_string(decoded)
                                                          : Kind::ordinary;
}

// Returns whether it is the scratch register, or a part of it.
bool note_register(Instruction& instruction, ZydisRegister name) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return false;
  instruction.registers |= static_cast<std::uint16_t>(1U << (whole - ZYDIS_REGISTER_RAX));
  return whole == ZYDIS_REGISTER_R11;
}

void note_operand(Instruction& instruction, const ZydisDecodedInstruction& decoded,
                  const ZydisDecodedOperand& operand) {
  if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    instruction.reads_scratch |= note_register(instruction, operand.mem.base);
    instruction.reads_scratch |= note_register(instruction, operand.mem.index);
    if (ZydisRegisterGetClass(operand.mem.base) == ZYDIS_REGCLASS_IP)
      instruction.relative_operand =
          instruction.next() + static_cast<Address>(operand.mem.disp.value);
  } else if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
             note_register(instruction, operand.reg.value)) {
    // A bit scan of zero leaves its destination alone.
    const bool replaces = operand.actions == ZYDIS_OPERAND_ACTION_WRITE && operand.size >= 32 &&
                          decoded.meta.category != ZYDIS_CATEGORY_BITBYTE;
    instruction.reads_scratch |= !replaces;
    instruction.writes_scratch |= (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  }
}

// No instruction with a REX prefix can name these.
bool is_high_byte(const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.reg.value >= ZYDIS_REGISTER_AH &&
         operand.reg.value <= ZYDIS_REGISTER_BH;
}

// A shift by zero changes no flag.
bool may_keep_flags(const ZydisDecodedInstruction& decoded) {
  const ZydisInstructionCategory category = decoded.meta.category;
  if (category != ZYDIS_CATEGORY_SHIFT && category != ZYDIS_CATEGORY_ROTATE) return false;
  return category == ZYDIS_CATEGORY_ROTATE || decoded.raw.imm[0].value.u % 32 == 0;
}

Encoding encoding_of(const ZydisDecodedInstruction& decoded, ByteView code) {
  const ZydisDecodedInstructionRaw& raw = decoded.raw;
  const bool is_vex = decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
  const int high_bits = is_vex ? (raw.vex.X << 1 | raw.vex.B) ^ 3 : raw.rex.X << 1 | raw.rex.B;
  Encoding made{.size = decoded.length,
                .opcode = raw.prefix_count,
                .modrm = raw.modrm.offset,
                .operand_end = raw.imm[0].size != 0 ? raw.imm[0].offset : decoded.length,
                .high_bits = static_cast<std::uint8_t>(high_bits),
                .has_rex = has(decoded, ZYDIS_ATTRIB_HAS_REX)};
  std::ranges::copy(code.first(decoded.length), made.bytes.begin());
  return made;
}

}  // namespace

Instruction Instruction::as_load(unsigned width) const {
  Instruction load = *this;
  load.writes_scratch = false;
  Encoding& made = load.copy = {.has_rex = true};
  const auto append = [&](unsigned byte) {
    made.bytes[made.size++] = static_cast<std::uint8_t>(byte);
  };
  for (const std::uint8_t prefix : {gs_prefix, address_size_prefix}) {
    if (std::ranges::count(copy.view().first(copy.opcode), prefix) > 0) append(prefix);
  }
  append(rex | (width == 8 ? rex_w : 0U) | rex_r | copy.high_bits);
  made.opcode = made.size;
  if (width < 4) append(0x0f);
  append(width < 4 ? 0xb5 + width : 0x8b);  // movzx or mov
  made.modrm = made.size;
  append((copy.bytes[copy.modrm] & ~unsigned{modrm_reg}) | (static_cast<unsigned>(scratch) % 8)
                                                               << 3);
  for (const std::uint8_t byte : copy.view().first(copy.operand_end).subspan(copy.modrm + 1U))
    append(byte);
  return load;
}

Encoding Encoding::based_on(Register base, std::int32_t displacement) const {
  constexpr unsigned with_long_displacement = 0x80;
  constexpr std::uint8_t vex_not_x = 0x40;
  constexpr std::uint8_t vex_not_b = 0x20;
  Encoding made = *this;
  made.bytes[modrm] = static_cast<std::uint8_t>(
      with_long_displacement | (bytes[modrm] & modrm_reg) | static_cast<unsigned>(base) % 8);
  std::memcpy(&made.bytes[modrm + 1], &displacement, sizeof displacement);

  // The base's number has a fourth bit, which goes into a prefix.
  const auto insert = [&](std::uint8_t byte) {
    std::shift_right(made.bytes.begin() + opcode, made.bytes.begin() + ++made.size, 1);
    made.bytes[opcode] = byte;
  };
  if (bytes[opcode] == long_vex) {
    made.bytes[opcode + 1] &= static_cast<std::uint8_t>(~vex_not_b);
  } else if (bytes[opcode] == short_vex) {
    insert(long_vex);
    made.bytes[opcode + 1] = (bytes[opcode + 1] & 0x80) | vex_not_x | 1;  // The first map.
    made.bytes[opcode + 2] &= 0x7f;
  } else if (has_rex) {
    made.bytes[opcode - 1] |= rex_b;
  } else {
    insert(rex | rex_b);
  }
  return made;
}

std::optional<Instruction> decode(ByteView code, Address pc) {
  ZydisDecoderContext context;
  ZydisDecodedInstruction decoded;
  const ZyanStatus status =
      ZydisDecoderDecodeInstruction(&decoder, &context, code.data(), code.size(), &decoded);
  if (status == ZYDIS_STATUS_NO_MORE_DATA) return std::nullopt;
  if (!ZYAN_SUCCESS(status)) return Instruction{.pc = pc};

  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> all;
  ZydisDecoderDecodeOperands(&decoder, &context, &decoded, all.data(), decoded.operand_count);
  const DecodedOperands operands(all.data(), decoded.operand_count);

  Instruction made{pc, decoded.length, kind_of(decoded, operands), decoded.opcode};
  made.destination = made.next() + decoded.raw.imm[0].value.u;
  for (const ZydisDecodedOperand& operand : operands) note_operand(made, decoded, operand);

  made.copy = encoding_of(decoded, code);
  const std::span prefixes = std::span(made.copy.bytes).first(made.copy.opcode);
  const bool cannot_be_rebased =
      decoded.address_width != 64 || std::ranges::any_of(operands, is_high_byte);
  if (made.kind == Kind::declined || std::ranges::count(prefixes, gs_prefix) > 0 ||
      (made.relative_operand && cannot_be_rebased)) {
    return Instruction{.pc = pc};
  }
  std::ranges::replace(prefixes, fs_prefix, gs_prefix);
  made.comparing = comparing_of(decoded, operands);

  const ZydisAccessedFlags& flags = *decoded.cpu_flags;
  made.flags_read = made.kind == Kind::system_call ? all_flags : flags.tested;
  if (!may_keep_flags(decoded))
    made.flags_overwritten = flags.modified | flags.set_0 | flags.set_1 | flags.undefined;
  return made;
}

}  // namespace braid::runtime::native
