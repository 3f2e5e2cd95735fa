#include <braid/emulator/native/decoder/allow_list.hpp>

#include <algorithm>
#include <bitset>

namespace braid::runtime::native {
namespace {

// The oldest instruction sets mix these with ones that control the machine, so each is named.
constexpr ZydisMnemonic general_instructions[] = {
    ZYDIS_MNEMONIC_ADC,        ZYDIS_MNEMONIC_ADD,       ZYDIS_MNEMONIC_AND,
    ZYDIS_MNEMONIC_BSF,        ZYDIS_MNEMONIC_BSR,       ZYDIS_MNEMONIC_BSWAP,
    ZYDIS_MNEMONIC_BT,         ZYDIS_MNEMONIC_BTC,       ZYDIS_MNEMONIC_BTR,
    ZYDIS_MNEMONIC_BTS,        ZYDIS_MNEMONIC_CBW,       ZYDIS_MNEMONIC_CDQ,
    ZYDIS_MNEMONIC_CDQE,       ZYDIS_MNEMONIC_CLC,       ZYDIS_MNEMONIC_CLD,
    ZYDIS_MNEMONIC_CMC,        ZYDIS_MNEMONIC_CMP,       ZYDIS_MNEMONIC_CMPXCHG,
    ZYDIS_MNEMONIC_CMPXCHG16B, ZYDIS_MNEMONIC_CMPXCHG8B, ZYDIS_MNEMONIC_CQO,
    ZYDIS_MNEMONIC_CWD,        ZYDIS_MNEMONIC_CWDE,      ZYDIS_MNEMONIC_DEC,
    ZYDIS_MNEMONIC_DIV,        ZYDIS_MNEMONIC_IDIV,      ZYDIS_MNEMONIC_IMUL,
    ZYDIS_MNEMONIC_INC,        ZYDIS_MNEMONIC_LAHF,      ZYDIS_MNEMONIC_LEA,
    ZYDIS_MNEMONIC_LEAVE,      ZYDIS_MNEMONIC_MOV,       ZYDIS_MNEMONIC_MOVSX,
    ZYDIS_MNEMONIC_MOVSXD,     ZYDIS_MNEMONIC_MOVZX,     ZYDIS_MNEMONIC_MUL,
    ZYDIS_MNEMONIC_NEG,        ZYDIS_MNEMONIC_NOT,       ZYDIS_MNEMONIC_OR,
    ZYDIS_MNEMONIC_POP,        ZYDIS_MNEMONIC_PUSH,      ZYDIS_MNEMONIC_RCL,
    ZYDIS_MNEMONIC_RCR,        ZYDIS_MNEMONIC_ROL,       ZYDIS_MNEMONIC_ROR,
    ZYDIS_MNEMONIC_SAHF,       ZYDIS_MNEMONIC_SAR,       ZYDIS_MNEMONIC_SBB,
    ZYDIS_MNEMONIC_SHL,        ZYDIS_MNEMONIC_SHLD,      ZYDIS_MNEMONIC_SHR,
    ZYDIS_MNEMONIC_SHRD,       ZYDIS_MNEMONIC_STC,       ZYDIS_MNEMONIC_STD,
    ZYDIS_MNEMONIC_SUB,        ZYDIS_MNEMONIC_TEST,      ZYDIS_MNEMONIC_XADD,
    ZYDIS_MNEMONIC_XCHG,       ZYDIS_MNEMONIC_XOR};

// These have no other kind, and every host that is able has them.
constexpr ZydisISASet base_sets[] = {
    ZYDIS_ISA_SET_AVX,   ZYDIS_ISA_SET_AVX2,     ZYDIS_ISA_SET_AVX2GATHER,
    ZYDIS_ISA_SET_BMI1,  ZYDIS_ISA_SET_BMI2,     ZYDIS_ISA_SET_CMOV,
    ZYDIS_ISA_SET_F16C,  ZYDIS_ISA_SET_FMA,      ZYDIS_ISA_SET_LZCNT,
    ZYDIS_ISA_SET_MOVBE, ZYDIS_ISA_SET_POPCNT,   ZYDIS_ISA_SET_SSE,
    ZYDIS_ISA_SET_SSE2,  ZYDIS_ISA_SET_SSE3,     ZYDIS_ISA_SET_SSE4,
    ZYDIS_ISA_SET_SSE42, ZYDIS_ISA_SET_SSEMXCSR, ZYDIS_ISA_SET_SSE_PREFETCH,
    ZYDIS_ISA_SET_SSSE3};

bool is_in_allowed_set(ZydisISASet set) {
  switch (set) {
    case ZYDIS_ISA_SET_ADOX_ADCX:
      return __builtin_cpu_supports("adx") != 0;
    case ZYDIS_ISA_SET_AES:
    case ZYDIS_ISA_SET_AVXAES:
      return __builtin_cpu_supports("aes") != 0;
    case ZYDIS_ISA_SET_PCLMULQDQ:
      return __builtin_cpu_supports("pclmul") != 0;
    case ZYDIS_ISA_SET_SHA:
      return __builtin_cpu_supports("sha") != 0;
    case ZYDIS_ISA_SET_VAES:
      return __builtin_cpu_supports("vaes") != 0;
    default:
      return std::ranges::count(base_sets, set) > 0;
  }
}

bool is_general(const ZydisDecodedInstruction& instruction) {
  static const auto mnemonics = [] {
    std::bitset<ZYDIS_MNEMONIC_MAX_VALUE + 1> all;
    for (const ZydisMnemonic each : general_instructions) all.set(each);
    return all;
  }();
  // CPUs disagree on how many bytes this reads.
  if (instruction.mnemonic == ZYDIS_MNEMONIC_MOVSXD && instruction.operand_width == 16)
    return false;
  return mnemonics[instruction.mnemonic] || instruction.meta.category == ZYDIS_CATEGORY_SETCC ||
         instruction.meta.category == ZYDIS_CATEGORY_STRINGOP;
}

// QEMU keeps the segments, and the x87 and MMX registers.
bool is_lent(const ZydisDecodedOperand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return true;
  const ZydisRegisterClass kind = ZydisRegisterGetClass(operand.reg.value);
  return (kind >= ZYDIS_REGCLASS_GPR8 && kind <= ZYDIS_REGCLASS_GPR64) ||
         kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM || kind == ZYDIS_REGCLASS_FLAGS ||
         operand.reg.value == ZYDIS_REGISTER_MXCSR;
}

// The host ignores the length of a scalar operation, but QEMU does not. Assemblers leave it short.
bool has_idle_length(const ZydisDecodedInstruction& instruction,
                     std::span<const ZydisDecodedOperand> operands) {
  const auto is_long = [](const ZydisDecodedOperand& operand) {
    const ZydisRegister name =
        operand.type == ZYDIS_OPERAND_TYPE_MEMORY ? operand.mem.index : operand.reg.value;
    return operand.size == 256 || (operand.type != ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                                   ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_YMM);
  };
  return instruction.raw.vex.L != 0 && !operands.empty() && std::ranges::none_of(operands, is_long);
}

}  // namespace

bool may_copy(const ZydisDecodedInstruction& instruction,
              std::span<const ZydisDecodedOperand> operands) {
  // The C library asks so for the rounding mode, whenever it prints or parses a float.
  if (instruction.mnemonic == ZYDIS_MNEMONIC_FNSTCW) return true;
  const bool is_vex = instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
  return (is_vex ? !has_idle_length(instruction, operands)
                 : instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY) &&
         (is_general(instruction) || is_in_allowed_set(instruction.meta.isa_set)) &&
         std::ranges::all_of(operands, is_lent);
}

}  // namespace braid::runtime::native
