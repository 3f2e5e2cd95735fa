#include <braid/binary/elf/imports.hpp>

#include <elf.h>

#include <bit>

namespace braid::detail {
namespace {

using Tags = std::map<std::uint64_t, std::uint64_t>;

// From the dynamic segment, because a file need not have sections.
Tags dynamic_tags(const ElfImage& image) {
  Tags tags;
  const ElfImage::Segment* dynamic = image.segment(PT_DYNAMIC);
  if (dynamic == nullptr) return tags;
  const ByteView bytes = image.bytes_at(dynamic->in_file.begin);
  const std::size_t word = image.word_size();
  for (std::size_t at = 0; number_in(bytes, at, word) != DT_NULL; at += 2 * word) {
    tags[number_in(bytes, at, word)] = number_in(bytes, at + word, word);
  }
  return tags;
}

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

}  // namespace

Imports::Imports(const ElfImage& image) : image_(image) {
  Tags tags = dynamic_tags(image);
  got_ = tags[DT_PLTGOT];
  const std::size_t word = image.word_size();
  const ByteView symbols = image.bytes_at(tags[DT_SYMTAB]);
  const std::string_view names = text_of(image.bytes_at(tags[DT_STRTAB]));

  const auto read = [&](std::uint64_t address, std::uint64_t size, bool with_addends) {
    const ByteView table = image.bytes_at(address);
    const std::size_t step = (with_addends ? 3 : 2) * word;
    for (std::size_t at = 0; at < std::min(size, table.size()); at += step) {
      const std::uint64_t symbol = number_in(table, at + word, word) >> (word == 8 ? 32 : 8);
      const std::uint64_t name = number_in(symbols, symbol * (8 + 2 * word), 4);
      if (name == 0 || name >= names.size()) continue;
      slots_[number_in(table, at, word)] = names.substr(name, names.find('\0', name) - name);
    }
  };
  read(tags[DT_JMPREL], tags[DT_PLTRELSZ], tags[DT_PLTREL] == DT_RELA);
  read(tags[DT_RELA], tags[DT_RELASZ], true);
  read(tags[DT_REL], tags[DT_RELSZ], false);
}

std::string_view Imports::in_slot(std::uint64_t address) const {
  const auto found = slots_.find(address);
  return found != slots_.end() ? found->second : std::string_view();
}

std::string_view Imports::behind_stub(std::uint64_t address) const {
  return in_slot(slot_of_stub(address));
}

std::uint64_t Imports::slot_of_stub(std::uint64_t address) const {
  const ByteView code = image_.bytes_at(address);
  const std::optional<InstructionSet> set = image_.instruction_set();
  if (set == InstructionSet::arm) return arm_slot(code, address);
  if (set == InstructionSet::aarch64) return aarch64_slot(code, address);
  return x86_slot(code, address, set == InstructionSet::x86_64, got_);
}

}  // namespace braid::detail
