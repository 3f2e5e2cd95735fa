// The functions that a file takes from others, and the stubs of the PLT that lead to them.
#pragma once

#include <map>
#include <string_view>

#include <braid/binary/elf/elf_image.hpp>

namespace braid::detail {

class Imports {
 public:
  explicit Imports(const ElfImage& image);

  // Both are empty if there is none.
  [[nodiscard]] std::string_view in_slot(std::uint64_t address) const;
  [[nodiscard]] std::string_view behind_stub(std::uint64_t address) const;

 private:
  [[nodiscard]] std::uint64_t slot_of_stub(std::uint64_t address) const;

  const ElfImage& image_;
  std::uint64_t got_ = 0;
  std::map<std::uint64_t, std::string_view> slots_;
};

}  // namespace braid::detail
