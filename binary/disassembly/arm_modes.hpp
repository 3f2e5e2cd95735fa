// Tells ARM code from Thumb code in one file: by its symbols if it has any, and otherwise by
// guessed function entries and the look of the bytes.
#pragma once

#include <map>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

class ArmModes {
 public:
  ArmModes(const ElfFile& elf, std::span<const Symbol> symbols);

  [[nodiscard]] InstructionSet at(std::uint64_t address) const;

 private:
  [[nodiscard]] int arm_like_words(std::uint64_t address) const;

  const ElfFile& elf_;
  std::map<std::uint64_t, bool> thumb_from_;
  bool exact_ = false;  // The file has its mapping symbols, $a and $t.
};

}  // namespace braid::binary
