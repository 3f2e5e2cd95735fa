#include <braid/binary/functions/guessed_entries.hpp>

#include <braid/binary/functions/mips_entries.hpp>

namespace braid::binary {
namespace {

using Target = std::optional<std::uint64_t>;

std::uint64_t displaced(std::uint64_t address, std::uint64_t distance, unsigned bits) {
  return address + static_cast<std::uint64_t>(sign_extended(distance, bits));
}

// BL, and BLX, which leaves Thumb.
Target thumb_call(std::uint64_t word, std::uint64_t address) {
  if ((word & 0xc000f800) != 0xc000f000) return std::nullopt;
  const std::uint64_t sign = word >> 10 & 1;
  const auto high_bit = [&](unsigned position) { return ~(word >> position ^ sign) & 1; };
  const std::uint64_t distance = sign << 24 | high_bit(29) << 23 | high_bit(27) << 22 |
                                 (word & 0x3ff) << 12 | (word >> 16 & 0x7ff) << 1;
  const std::uint64_t target = displaced(address + 4, distance, 25);
  return (word >> 28 & 1) != 0 ? target | 1 : target & ~3ULL;
}

// BL, and BLX, which enters Thumb.
Target arm_call(std::uint64_t word, std::uint64_t address) {
  const std::uint64_t target = displaced(address + 8, word << 2, 26);
  if (word >> 24 == 0xeb) return target;
  if (word >> 25 == 0x7d) return target | (word >> 23 & 2) | 1;
  return std::nullopt;
}

// Bytes that only look like a call seldom point into the code, so no decoding is needed.
Target call_at(ByteView bytes, std::uint64_t address, InstructionSet set) {
  const std::uint64_t word = number_in(bytes, 0, 4);
  if (set == InstructionSet::aarch64) {
    if (address % 4 != 0 || word >> 26 != 0x25) return std::nullopt;
    return displaced(address, word << 2, 28);
  }
  if (set == InstructionSet::arm) {
    const Target target = address % 2 == 0 ? thumb_call(word, address) : std::nullopt;
    return target || address % 4 != 0 ? target : arm_call(word, address);
  }
  const std::uint64_t distance = number_in(bytes, 1, 4);
  return bytes[0] == 0xe8 && distance != 0 ? Target(displaced(address + 5, distance, 32))
                                           : std::nullopt;
}

}  // namespace

std::vector<std::uint64_t> guessed_entries(const ElfFile& elf) {
  std::vector<std::uint64_t> entries;
  if (!elf.instruction_set()) return entries;
  const auto add = [&](Target target) {
    if (target && *target != 0 && elf.code_at(*target) != nullptr) entries.push_back(*target);
  };

  add(elf.header().e_entry);
  if (elf.instruction_set() == InstructionSet::mips) {
    std::ranges::for_each(mips_entries(elf), add);
    return entries;
  }
  for (const Section& section : elf.code()) {
    ByteView bytes = elf.bytes_at(section.range.begin);
    for (std::uint64_t address = section.range.begin; address < section.range.end && !bytes.empty();
         ++address, bytes = bytes.subspan(1)) {
      add(call_at(bytes, address, *elf.instruction_set()));
    }
  }
  // Plain data holds too many numbers that could be addresses.
  for (const char* name : {".init_array", ".fini_array", ".data.rel.ro", ".got"}) {
    const ByteView bytes = elf.contents_of(name);
    for (std::uint64_t at = 0; at < bytes.size(); at += elf.word_size()) {
      const std::uint64_t pointer = number_in(bytes, at, elf.word_size());
      if (elf.instruction_set() != InstructionSet::arm || pointer % 4 != 2) add(pointer);
    }
  }
  return entries;
}

}  // namespace braid::binary
