// The parts of a program that are not its own: the C and C++ runtimes and sanitizers, as far as
// they are linked in. A crash in one of them is its caller's.
#pragma once

#include <braid/binary/elf/elf_image.hpp>

namespace braid::detail {

class RuntimeCode {
 public:
  explicit RuntimeCode(const ElfImage& image);

  [[nodiscard]] bool contains(std::uint64_t address) const;

  // In a static program, `abort` and other rarely run code of the C library lie in front, among
  // the program's own.
  [[nodiscard]] bool may_contain(std::uint64_t address) const { return address < cold_end_; }

 private:
  std::vector<AddressRange> ranges_;
  std::uint64_t cold_end_ = 0;
};

}  // namespace braid::detail
