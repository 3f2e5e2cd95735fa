#include <braid/binary/disassembly/arm_modes.hpp>

#include <braid/binary/functions/guessed_entries.hpp>

namespace braid::binary {
namespace {

constexpr int sample_words = 12;

}  // namespace

ArmModes::ArmModes(const ElfFile& elf, std::span<const Symbol> symbols) : elf_(elf) {
  for (const Symbol& symbol : symbols) {
    if (symbol.is_function) thumb_from_.try_emplace(symbol.address, symbol.is_thumb);
    if (symbol.name.starts_with("$a") || symbol.name.starts_with("$t")) {
      thumb_from_[symbol.address] = symbol.name[1] == 't';
      exact_ = true;
    }
  }
  if (exact_) return;
  for (const std::uint64_t entry : guessed_entries(elf)) {
    thumb_from_.try_emplace(entry & ~1ULL, entry % 2 == 1);
  }
}

// Most ARM instructions are unconditional, and so begin with 0xe. Few pairs of Thumb halfwords do.
int ArmModes::arm_like_words(std::uint64_t address) const {
  const ByteView bytes = elf_.bytes_at(address);
  int count = 0;
  for (std::size_t word = 0; word < sample_words; ++word) {
    count += number_in(bytes, 4 * word + 3, 1) >> 4 == 0xe ? 1 : 0;
  }
  return count;
}

InstructionSet ArmModes::at(std::uint64_t address) const {
  if (address % 4 != 0) return InstructionSet::thumb;
  const auto after = thumb_from_.upper_bound(address);
  const bool marked = after != thumb_from_.begin() &&
                      elf_.code_at(std::prev(after)->first) == elf_.code_at(address);
  const int ahead = arm_like_words(address);
  bool thumb = marked ? std::prev(after)->second : ahead < sample_words / 2;
  if (!exact_) {
    // The last known entry may be another function's, so clear evidence on both sides wins.
    const int behind = arm_like_words(address - 4 * sample_words);
    if (std::max(ahead, behind) <= 2) thumb = true;
    if (std::min(ahead, behind) >= sample_words - 1) thumb = false;
  }
  return thumb ? InstructionSet::thumb : InstructionSet::arm;
}

}  // namespace braid::binary
