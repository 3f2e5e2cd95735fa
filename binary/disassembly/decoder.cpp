#include <braid/binary/disassembly/decoder.hpp>

#include <capstone.h>

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

namespace braid::binary {
namespace {

bool is_one_of(unsigned id, std::initializer_list<unsigned> ids) {
  return std::ranges::find(ids, id) != ids.end();
}

void classify_x86(const cs_insn& decoded, Instruction& instruction) {
  const ByteView groups(decoded.detail->groups, decoded.detail->groups_count);
  const auto in_group = [&](unsigned group) { return std::ranges::count(groups, group) > 0; };
  if (in_group(CS_GRP_RET)) {
    instruction.flow = Flow::ret;
  } else if (is_one_of(decoded.id, {X86_INS_UD2, X86_INS_HLT, X86_INS_INT3})) {
    instruction.flow = Flow::trap;
  } else if (in_group(CS_GRP_CALL)) {
    instruction.flow = Flow::call;
  } else if (in_group(CS_GRP_JUMP) ||
             is_one_of(decoded.id, {X86_INS_LOOP, X86_INS_LOOPE, X86_INS_LOOPNE})) {
    instruction.flow = Flow::jump;
    instruction.conditional = !is_one_of(decoded.id, {X86_INS_JMP, X86_INS_LJMP});
  }
  if (instruction.flow != Flow::call && instruction.flow != Flow::jump) return;

  const cs_x86_op& operand = decoded.detail->x86.operands[0];
  if (operand.type == X86_OP_IMM) instruction.target = static_cast<std::uint64_t>(operand.imm);
  if (operand.type != X86_OP_MEM || operand.mem.index != X86_REG_INVALID) return;
  const auto distance = static_cast<std::uint64_t>(operand.mem.disp);
  if (operand.mem.base == X86_REG_RIP) instruction.slot = decoded.address + decoded.size + distance;
  if (operand.mem.base == X86_REG_INVALID) instruction.slot = distance;
}

Flow arm_flow(const cs_insn& decoded) {
  const std::span operands(decoded.detail->arm.operands, decoded.detail->arm.op_count);
  const auto names = [&](std::size_t index, int name) {
    return index < operands.size() && operands[index].type == ARM_OP_REG &&
           operands[index].reg == name;
  };
  const unsigned id = decoded.id;
  if (is_one_of(id, {ARM_INS_BL, ARM_INS_BLX})) return Flow::call;
  if (is_one_of(id, {ARM_INS_UDF, ARM_INS_TRAP, ARM_INS_BKPT})) return Flow::trap;
  if (id == ARM_INS_BX) return names(0, ARM_REG_LR) ? Flow::ret : Flow::jump;
  if (is_one_of(id, {ARM_INS_B, ARM_INS_CBZ, ARM_INS_CBNZ, ARM_INS_TBB, ARM_INS_TBH})) {
    return Flow::jump;
  }
  if (is_one_of(id, {ARM_INS_POP, ARM_INS_LDM, ARM_INS_LDMDA, ARM_INS_LDMDB, ARM_INS_LDMIB})) {
    return names(operands.size() - 1, ARM_REG_PC) ? Flow::ret : Flow::next;
  }
  if (!names(0, ARM_REG_PC) ||
      !is_one_of(id, {ARM_INS_LDR, ARM_INS_MOV, ARM_INS_ADD, ARM_INS_SUB})) {
    return Flow::next;
  }
  const bool from_stack = operands[1].type == ARM_OP_MEM && operands[1].mem.base == ARM_REG_SP;
  return from_stack || (id == ARM_INS_MOV && names(1, ARM_REG_LR)) ? Flow::ret : Flow::jump;
}

void classify_arm(const cs_insn& decoded, Instruction& instruction) {
  const cs_arm& arm = decoded.detail->arm;
  const bool tests = is_one_of(decoded.id, {ARM_INS_CBZ, ARM_INS_CBNZ});
  instruction.flow = arm_flow(decoded);
  instruction.conditional =
      tests || (arm.cc != ARM_CC_AL && arm.cc != ARM_CC_INVALID && decoded.id != ARM_INS_IT);
  const cs_arm_op& operand = arm.operands[tests ? 1 : 0];
  if ((instruction.flow == Flow::call || instruction.flow == Flow::jump) &&
      operand.type == ARM_OP_IMM) {
    instruction.target = static_cast<std::uint32_t>(operand.imm);
    instruction.target_is_compressed =
        is_compressed(instruction.set) != (decoded.id == ARM_INS_BLX);
  }
}

void find_arm_literal(const cs_insn& decoded, Instruction& instruction) {
  const std::span operands(decoded.detail->arm.operands, decoded.detail->arm.op_count);
  const auto source = std::ranges::find(operands, ARM_OP_MEM, &cs_arm_op::type);
  if (source == operands.end() || source->mem.base != ARM_REG_PC ||
      source->mem.index != ARM_REG_INVALID) {
    return;
  }
  const bool wide = decoded.id == ARM_INS_LDRD ||
                    (operands[0].reg >= ARM_REG_D0 && operands[0].reg <= ARM_REG_D31);
  const std::uint64_t pc = decoded.address + (instruction.set == InstructionSet::thumb ? 4 : 8);
  instruction.literal_begin = pc / 4 * 4 + static_cast<std::uint64_t>(source->mem.disp);
  instruction.literal_end = instruction.literal_begin + (wide ? 8 : 4);
}

void classify_aarch64(const cs_insn& decoded, Instruction& instruction) {
  const cs_arm64& arm = decoded.detail->arm64;
  const unsigned id = decoded.id;
  const bool tests = is_one_of(id, {ARM64_INS_CBZ, ARM64_INS_CBNZ, ARM64_INS_TBZ, ARM64_INS_TBNZ});
  if (id == ARM64_INS_RET) instruction.flow = Flow::ret;
  if (is_one_of(id, {ARM64_INS_BRK, ARM64_INS_HLT})) instruction.flow = Flow::trap;
  if (is_one_of(id, {ARM64_INS_BL, ARM64_INS_BLR})) instruction.flow = Flow::call;
  if (tests || is_one_of(id, {ARM64_INS_B, ARM64_INS_BR})) instruction.flow = Flow::jump;
  instruction.conditional = tests || (id == ARM64_INS_B && arm.cc != ARM64_CC_INVALID &&
                                      arm.cc != ARM64_CC_AL && arm.cc != ARM64_CC_NV);
  if (tests || is_one_of(id, {ARM64_INS_B, ARM64_INS_BL})) {
    instruction.target = static_cast<std::uint64_t>(arm.operands[arm.op_count - 1].imm);
  }
}

// Capstone 4 has no MIPS16, and misses some of the jumps of MIPS32.
void classify_mips(const MipsCode& code, Instruction& instruction) {
  const bool is_mips16 = instruction.set == InstructionSet::mips16;
  const auto pointer = static_cast<std::uint32_t>(instruction.address | (is_mips16 ? 1 : 0));
  const MipsInstruction decoded = code.at(pointer);
  instruction.delay_slot = decoded.has_delay_slot ? code.at(decoded.next()).size : 0;
  instruction.size = decoded.size + instruction.delay_slot;
  instruction.flow = decoded.flow;
  instruction.conditional = decoded.conditional;
  const auto [target, slot] = code.destination_of(decoded);
  instruction.slot = slot;
  if (target) instruction.target = *target & ~1U;
  instruction.target_is_compressed = target.value_or(0) % 2 == 1;
  if (decoded.literal != 0) {
    instruction.literal_begin = decoded.literal;
    instruction.literal_end = decoded.literal + std::uint64_t{4};
  }
  if (is_mips16) std::tie(instruction.mnemonic, instruction.operands) = mips16_text(decoded);
}

bool starts_wide_thumb(std::uint64_t halfword) { return halfword >= 0xe800; }

// An IT instruction gives conditions to up to four that follow it, so decoding has to start there.
std::uint64_t start_of_it_block(const ElfFile& elf, std::uint64_t address) {
  const auto halfword = [&](std::uint64_t at) { return number_in(elf.bytes_at(at), 0, 2); };
  for (std::uint64_t start = address - 2; address - start <= 14; start -= 2) {
    if (halfword(start) >> 8 != 0xbf || halfword(start) % 16 == 0) continue;
    // After an odd number of such halfwords, this one is the second half of an instruction.
    std::uint64_t wide = 0;
    while (starts_wide_thumb(halfword(start - 2 - 2 * wide))) ++wide;
    if (wide % 2 == 0) return start;
  }
  return address;
}

std::optional<Instruction> unknown(Instruction instruction, const ElfFile& elf) {
  const ByteView bytes = elf.bytes_at(instruction.address);
  if (instruction.set <= InstructionSet::x86_32) return std::nullopt;
  const bool narrow =
      instruction.set == InstructionSet::thumb && !starts_wide_thumb(number_in(bytes, 0, 2));
  instruction.size = narrow ? 2 : 4;
  if (bytes.size() < instruction.size) return std::nullopt;
  instruction.mnemonic = ".inst";
  instruction.operands = fmt::format("{:#x}", elf.number_at(instruction.address, instruction.size));
  return instruction;
}

}  // namespace

Decoder::~Decoder() {
  for (auto& [set, engine] : engines_) cs_close(&engine);
}

std::size_t Decoder::engine_for(InstructionSet set) {
  const auto [found, is_new] = engines_.try_emplace(set);
  if (is_new) {
    constexpr std::pair<cs_arch, cs_mode> by_set[] = {
        {CS_ARCH_X86, CS_MODE_64},    {CS_ARCH_X86, CS_MODE_32},    {CS_ARCH_ARM, CS_MODE_ARM},
        {CS_ARCH_ARM, CS_MODE_THUMB}, {CS_ARCH_ARM64, CS_MODE_ARM}, {CS_ARCH_MIPS, CS_MODE_MIPS32}};
    const auto [architecture, mode] = by_set[static_cast<std::size_t>(set)];
    const unsigned order = elf_.is_big_endian() ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN;
    cs_open(architecture, static_cast<cs_mode>(mode | order), &found->second);
    cs_option(found->second, CS_OPT_DETAIL, CS_OPT_ON);
  }
  return found->second;
}

std::optional<Instruction> Decoder::decode(std::uint64_t address, InstructionSet set) {
  const std::optional<std::uint32_t> offset = elf_.offset_at(address);
  if (!offset) return std::nullopt;
  Instruction instruction{.offset = *offset, .address = address, .set = set};
  if (set == InstructionSet::mips16) {
    classify_mips(mips_, instruction);
    return instruction;
  }

  const std::uint64_t start =
      set == InstructionSet::thumb ? start_of_it_block(elf_, address) : address;
  const ByteView bytes = elf_.bytes_at(start);
  cs_insn* first = nullptr;
  const std::size_t count = cs_disasm(engine_for(set), bytes.data(), bytes.size(), start,
                                      1 + (address - start) / 2, &first);
  const auto release = [count](cs_insn* list) { cs_free(list, count); };
  const std::unique_ptr<cs_insn, decltype(release)> owner(count > 0 ? first : nullptr, release);
  const std::span all(first, count);
  const auto decoded = std::ranges::find(all, address, &cs_insn::address);
  if (decoded == all.end()) return unknown(instruction, elf_);

  instruction.size = decoded->size;
  instruction.mnemonic = decoded->mnemonic;
  instruction.operands = decoded->op_str;
  if (set <= InstructionSet::x86_32) {
    classify_x86(*decoded, instruction);
  } else if (set == InstructionSet::aarch64) {
    classify_aarch64(*decoded, instruction);
  } else if (set == InstructionSet::mips) {
    classify_mips(mips_, instruction);
  } else {
    classify_arm(*decoded, instruction);
    find_arm_literal(*decoded, instruction);
  }
  return instruction;
}

}  // namespace braid::binary
