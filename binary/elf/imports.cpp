#include <braid/binary/elf/imports.hpp>

#include <bit>

namespace braid::binary {
namespace {

// [endbr] [bnd] jmp [slot], where the slot is relative to rip, to ebx (the GOT), or to nothing.
std::uint64_t x86_slot(ByteView code, std::uint64_t address, bool wide, std::uint64_t got) {
  std::size_t at = number_in(code, 0, 3) == 0x1e0ff3 ? 4 : 0;
  if (number_in(code, at, 1) == 0xf2) ++at;
  const auto distance = static_cast<std::int32_t>(number_in(code, at + 2, 4));
  const std::uint64_t opcode = number_in(code, at, 2);
  if (opcode != 0x25ff && opcode != 0xa3ff) return 0;
  const std::uint64_t base = opcode == 0xa3ff ? got : wide ? address + at + 6 : 0;
  return base + static_cast<std::uint64_t>(distance);
}

// [bx pc; nop] add ip, pc, #a; add ip, ip, #b ...; ldr pc, [ip, #c]!
std::uint64_t arm_slot(ByteView code, std::uint64_t address) {
  std::size_t at = number_in(code, 0, 2) == 0x4778 ? 4 : 0;
  const auto word = [&] { return static_cast<std::uint32_t>(number_in(code, at, 4)); };
  if (word() >> 12 != 0xe28fc) return 0;
  auto slot = static_cast<std::uint32_t>(address + at + 8);
  do {
    slot += std::rotr(word() & 0xff, static_cast<int>(word() >> 7 & 30));
    at += 4;
  } while (word() >> 12 == 0xe28cc);
  return word() >> 12 == 0xe5bcf ? slot + (word() & 0xfff) : 0;
}

// [bti c] adrp x16, page; ldr x17, [x16, #offset]
std::uint64_t aarch64_slot(ByteView code, std::uint64_t address) {
  const std::size_t at = number_in(code, 0, 4) == 0xd503245f ? 4 : 0;
  const std::uint64_t adrp = number_in(code, at, 4);
  const std::uint64_t load = number_in(code, at + 4, 4);
  if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) return 0;
  const std::uint64_t pages = (adrp >> 3 & 0x1ffffc) | (adrp >> 29 & 3);
  return (((address + at) >> 12) + pages) << 12 | (load >> 10 & 0xfff) * 8;
}

// lui t7, high; lw t9, low(t7). In MIPS16: lw v0, 12(pc); lw v1, 0(v0), where the constant is the
// slot.
std::uint64_t mips_slot(const ElfFile& elf, std::uint64_t address) {
  if (elf.number_at(address, 2) == 0xb203 && elf.number_at(address + 2, 2) == 0x9a60) {
    return elf.word_at(address + 12);
  }
  const std::uint64_t high = elf.word_at(address);
  const std::uint64_t low = elf.word_at(address + 4);
  if (high >> 16 != 0x3c0f || low >> 16 != 0x8df9) return 0;
  return ((high & 0xffff) << 16) + static_cast<std::uint64_t>(sign_extended(low, 16));
}

}  // namespace

Imports::Imports(const ElfFile& elf) : elf_(elf), got_(elf.dynamic_value(DT_PLTGOT)) {
  for (const Relocation& each : elf.relocations()) {
    if (!each.symbol.empty()) slots_[each.address] = each.symbol;
  }
}

std::string_view Imports::called_by(const Instruction& instruction) const {
  const std::optional<std::uint64_t> slot =
      instruction.target ? slot_of_stub(*instruction.target) : instruction.slot;
  const auto found = slot ? slots_.find(*slot) : slots_.end();
  return found != slots_.end() ? found->second : std::string_view();
}

std::uint64_t Imports::slot_of_stub(std::uint64_t address) const {
  const ByteView code = elf_.bytes_at(address);
  const std::optional<InstructionSet> set = elf_.instruction_set();
  if (set == InstructionSet::arm) return arm_slot(code, address);
  if (set == InstructionSet::mips) return mips_slot(elf_, address);
  if (set == InstructionSet::aarch64) return aarch64_slot(code, address);
  return x86_slot(code, address, set == InstructionSet::x86_64, got_);
}

}  // namespace braid::binary
