#include <braid/emulator/native/decoder/comparison.hpp>

#include <optional>
#include <utility>

namespace braid::runtime::native {
namespace {

Operand operand_of(const ZydisDecodedOperand& decoded) {
  using enum Operand::Kind;
  if (decoded.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) return {.value = decoded.imm.value.u};
  if (decoded.type == ZYDIS_OPERAND_TYPE_MEMORY) return {memory};
  const ZydisRegister name = decoded.reg.value;
  if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_XMM)
    return {vector, static_cast<std::uint8_t>(name - ZYDIS_REGISTER_XMM0)};
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  return {name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH ? high_byte : general,
          static_cast<std::uint8_t>(whole - ZYDIS_REGISTER_RAX)};
}

// Only those that compilers use for C's operators: ==, <, <=, !=, !<, !<=, >= and >.
bool is_logged_predicate(const ZydisDecodedInstruction& instruction) {
  constexpr std::uint32_t logged = 0b0110'0000'0111'0111;
  const std::uint64_t count = instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ? 32 : 8;
  return (logged >> instruction.raw.imm[0].value.u % count & 1) != 0;
}

// A shift by zero leaves the flags to an earlier operation.
bool has_constant_count(std::span<const ZydisDecodedOperand> operands) {
  return operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[1].imm.value.u % 32 != 0;
}

}  // namespace

Comparing comparing_of(const ZydisDecodedInstruction& instruction,
                       std::span<const ZydisDecodedOperand> operands) {
  const ZydisAccessedFlags& flags = *instruction.cpu_flags;
  const ZydisInstructionCategory category = instruction.meta.category;
  Comparing made;
  made.sets_flags =
      ((flags.modified | flags.set_0 | flags.set_1 | flags.undefined) & all_flags) != 0;
  made.tests_condition = category == ZYDIS_CATEGORY_CMOV || category == ZYDIS_CATEGORY_SETCC ||
                         (category == ZYDIS_CATEGORY_COND_BR && instruction.opcode < 0xe0);
  const auto of = [&](Operation operation, std::size_t left,
                      std::optional<std::size_t> right = {}) {
    made.operation = operation;
    made.left = operand_of(operands[left]);
    if (right) made.right = operand_of(operands[*right]);
    made.width = static_cast<std::uint8_t>(operands[left].element_size / 8);
    return made;
  };
  const std::size_t first_source = instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ? 1 : 0;

  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_SUB:
      return of(Operation::subtraction, 0, 1);
    case ZYDIS_MNEMONIC_NEG:
      of(Operation::subtraction, 0);
      std::swap(made.left, made.right);
      return made;
    case ZYDIS_MNEMONIC_TEST:
      return of(Operation::test, 0, 1);
    case ZYDIS_MNEMONIC_BSF:
    case ZYDIS_MNEMONIC_BSR:
      return of(Operation::test, 1, 1);
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHR:
      made.needs_tcg = !has_constant_count(operands);
      [[fallthrough]];
    case ZYDIS_MNEMONIC_ADC:
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_ANDN:
    case ZYDIS_MNEMONIC_BEXTR:
    case ZYDIS_MNEMONIC_BLSI:
    case ZYDIS_MNEMONIC_BLSMSK:
    case ZYDIS_MNEMONIC_BLSR:
    case ZYDIS_MNEMONIC_BZHI:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_LZCNT:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_POPCNT:
    case ZYDIS_MNEMONIC_SBB:
    case ZYDIS_MNEMONIC_TZCNT:
    case ZYDIS_MNEMONIC_XOR:
      return of(Operation::result, 0);
    case ZYDIS_MNEMONIC_CMPXCHG:
    case ZYDIS_MNEMONIC_SHLD:
    case ZYDIS_MNEMONIC_SHRD:
    case ZYDIS_MNEMONIC_XADD:
      made.needs_tcg = true;
      return made;
    case ZYDIS_MNEMONIC_COMISD:
    case ZYDIS_MNEMONIC_COMISS:
    case ZYDIS_MNEMONIC_UCOMISD:
    case ZYDIS_MNEMONIC_UCOMISS:
    case ZYDIS_MNEMONIC_VCOMISD:
    case ZYDIS_MNEMONIC_VCOMISS:
    case ZYDIS_MNEMONIC_VUCOMISD:
    case ZYDIS_MNEMONIC_VUCOMISS:
      return of(Operation::floats, 0, 1);
    case ZYDIS_MNEMONIC_CMPSD:
    case ZYDIS_MNEMONIC_CMPSS:
    case ZYDIS_MNEMONIC_VCMPSD:
    case ZYDIS_MNEMONIC_VCMPSS:
      if (category == ZYDIS_CATEGORY_STRINGOP || !is_logged_predicate(instruction)) break;
      return of(Operation::floats, first_source, first_source + 1);
    case ZYDIS_MNEMONIC_CVTTSD2SI:
    case ZYDIS_MNEMONIC_CVTTSS2SI:
    case ZYDIS_MNEMONIC_VCVTTSD2SI:
    case ZYDIS_MNEMONIC_VCVTTSS2SI:
      return of(Operation::truncation, 1);
    default:
      break;
  }
  made.needs_tcg = category == ZYDIS_CATEGORY_STRINGOP && made.sets_flags;
  return made;
}

}  // namespace braid::runtime::native
