// Tells ARM code from Thumb code in one file.
#pragma once

#include <map>

#include <braid/binary/elf/elf_image.hpp>

namespace braid::detail {

class ArmModes {
 public:
  explicit ArmModes(const ElfImage& image);

  [[nodiscard]] InstructionSet at(std::uint64_t address) const;

 private:
  [[nodiscard]] int arm_like_words(std::uint64_t address) const;

  const ElfImage& image_;
  std::map<std::uint64_t, bool> thumb_from_;
  bool exact_ = false;  // The file has its mapping symbols, $a and $t.
};

}  // namespace braid::detail
