#include <braid/binary/disassembly/mips_code.hpp>

#include <set>

namespace braid::binary {
namespace {

// The register gp points this far into the GOT, so that signed offsets reach 64 KiB of it.
constexpr std::uint32_t gp_in_got = 0x7ff0;
constexpr std::uint32_t has_mips16_flag = 0x0400'0000;

constexpr std::uint32_t jalr_t9 = 0x0320f809;

// `jr ra` or `jr t9`.
bool leaves_function(std::uint32_t word) { return word == 0x03e00008 || word == 0x03200008; }

}  // namespace

MipsCode::MipsCode(const ElfFile& elf) : elf_(elf) {
  if (elf.instruction_set() != InstructionSet::mips) return;
  if (const std::uint64_t got = elf.dynamic_value(DT_PLTGOT)) {
    const std::uint64_t imports =
        elf.dynamic_value(DT_MIPS_SYMTABNO) - elf.dynamic_value(DT_MIPS_GOTSYM);
    first_import_ = got + 4 * elf.dynamic_value(DT_MIPS_LOCAL_GOTNO);
    got_ = {got, first_import_ + 4 * imports};
  } else {
    got_ = elf.section(".got").value_or(AddressRange{});
  }
}

// Most pairs of MIPS16e instructions are no usual word of MIPS32, so few get as far as
// something that looks like the end of a run.
bool MipsCode::is_mips16(std::uint32_t address) const {
  constexpr std::uint32_t sample_words = 24;
  if ((elf_.header().e_flags & has_mips16_flag) == 0) return false;
  if (address % 4 != 0) return true;
  // Padding or a delay slot may be the last before a function of MIPS16e.
  if (number_at(address, 4) == 0 || leaves_function(number_at(address - 4, 4))) return false;
  for (std::uint32_t at = address; at - address < 4 * sample_words; at += 4) {
    const std::uint32_t word = number_at(at, 4);
    if (!is_usual_mips32(word)) return true;
    const MipsInstruction decoded = decode_mips32(at, word);
    const bool ends_run = decoded.target ? !decoded.conditional && holds(*decoded.target)
                                         : leaves_function(word) || word == jalr_t9;
    if (ends_run) return !is_usual_mips32(number_at(at + 4, 4));
  }
  return false;
}

MipsInstruction MipsCode::at(std::uint32_t pointer) const {
  if (pointer % 2 == 0) return decode_mips32(pointer, number_at(pointer, 4));
  MipsInstruction decoded =
      decode_mips16(pointer, number_at(pointer - 1, 2), number_at(pointer + 1, 2));
  // In a delay slot, a literal is found from the address of the jump.
  if (decoded.literal != 0 && decoded.size == 2) {
    const std::uint32_t jump = start_before(pointer);
    if (decode_mips16(jump, number_at(jump - 1, 2), 0).has_delay_slot) {
      decoded.literal -= pointer / 4 * 4 - jump / 4 * 4;
    }
  }
  return decoded;
}

std::uint32_t MipsCode::start_before(std::uint32_t pointer) const {
  if (pointer % 2 == 0) return pointer - 4;
  // Of halfwords in a row that look like the start of a wide instruction, every other one is.
  constexpr std::uint32_t longest_row = 16;
  std::uint32_t row = 0;
  while (row < longest_row && starts_wide_mips16(number_at(pointer - 5 - 2 * row, 2))) ++row;
  return pointer - (row % 2 == 1 ? 4 : 2);
}

std::uint32_t MipsCode::end_of(const MipsInstruction& instruction) const {
  return instruction.has_delay_slot ? at(instruction.next()).next() : instruction.next();
}

void MipsCode::sweep(AddressRange range,
                     const std::function<void(const MipsInstruction&)>& visit) const {
  std::set<std::uint64_t> literals;
  std::uint32_t mode = 0;
  // Functions start at whole words, and after a jump or a call that does not return.
  std::uint64_t next_boundary = range.begin;
  for (std::uint64_t address = range.begin; address < range.end;) {
    if (literals.erase(address / 4 * 4) > 0) {
      address = next_boundary = address / 4 * 4 + 4;
      continue;
    }
    if (address >= next_boundary && address % 4 == 0) {
      mode = is_mips16(static_cast<std::uint32_t>(address)) ? 1 : 0;
      if (number_at(static_cast<std::uint32_t>(address), 4) != 0) next_boundary = range.end;
    }
    const MipsInstruction each = at(static_cast<std::uint32_t>(address) | mode);
    visit(each);
    if (each.literal != 0) literals.insert(each.literal);
    if (each.flow != Flow::next && !each.conditional) next_boundary = end_of(each) & ~1U;
    address += each.size;
  }
}

MipsCode::Contents MipsCode::destination_of(const MipsInstruction& instruction) const {
  if (instruction.target) return {instruction.target};
  if (instruction.flow != Flow::call && instruction.flow != Flow::jump) return {};
  const Contents found = contents_of(instruction.base, instruction.pointer);
  return found.slot || elf_.code_at(found.value.value_or(0)) != nullptr ? found : Contents{};
}

// An instruction that can run just before this one. Nothing after a call, which changes registers.
std::optional<MipsInstruction> MipsCode::predecessor_of(std::uint32_t pointer) const {
  constexpr std::uint32_t reach = 2048;
  const MipsInstruction previous = before(pointer);
  const MipsInstruction earlier = before(previous.pointer);
  const MipsInstruction& last = earlier.has_delay_slot ? earlier : previous;
  if (end_of(last) != pointer || last.conditional || last.flow == Flow::next) return previous;
  // Compilers move the first instruction of a branch's target into its delay slot.
  for (MipsInstruction each = last; pointer - each.pointer < reach && holds(each.pointer);
       each = before(each.pointer)) {
    if (each.flow == Flow::jump && each.target == pointer) return before(end_of(each));
  }
  return std::nullopt;
}

MipsCode::Contents MipsCode::contents_of(unsigned name, std::uint32_t pointer) const {
  using Kind = MipsInstruction::Kind;
  constexpr int most_instructions = 32;
  std::uint32_t addend = 0;
  for (int count = 0; count < most_instructions && name != MipsInstruction::zero; ++count) {
    const std::optional<MipsInstruction> each = predecessor_of(pointer);
    if (!each) return {};
    pointer = each->pointer;
    if (each->result != name) continue;
    if (each->kind == Kind::load) {
      const Contents loaded = loaded_by(*each);
      if (loaded.value) return {*loaded.value + addend};
      return addend == 0 ? loaded : Contents{};
    }
    // Setting bits only ever completes a constant, so it is an addition too.
    const bool adds = each->kind == Kind::add || each->kind == Kind::set_bits;
    if (!adds || each->operand != MipsInstruction::zero) return {};
    addend += static_cast<std::uint32_t>(each->immediate);
    name = each->base;
  }
  return name == MipsInstruction::zero ? Contents{addend} : Contents{};
}

MipsCode::Contents MipsCode::loaded_by(const MipsInstruction& instruction) const {
  if (instruction.kind != MipsInstruction::Kind::load) return {};
  if (instruction.literal != 0) return {number_at(instruction.literal, 4)};
  // MIPS16e keeps a copy of gp in any register, but nothing else lies so far below a pointer.
  const bool uses_gp = instruction.pointer % 2 == 0 ? instruction.base == MipsInstruction::gp
                                                    : instruction.immediate < -0x2000;
  const auto slot = static_cast<std::uint32_t>(got_.begin + gp_in_got) +
                    static_cast<std::uint32_t>(instruction.immediate);
  if (!uses_gp || !got_.contains(slot)) return {};
  return slot >= first_import_ ? Contents{.slot = slot} : Contents{number_at(slot, 4)};
}

}  // namespace braid::binary
