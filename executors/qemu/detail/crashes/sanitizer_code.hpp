// The parts of a file that are known by their names to be a sanitizer's. A program has to export
// them for its libraries, so they outlast `strip`.
#pragma once

#include <braid/binary/elf/elf_image.hpp>

namespace braid::detail {

class SanitizerCode {
 public:
  enum class Role : std::uint8_t {
    none,
    checks,   // It may report an error, but may as well go on to call the program.
    reports,  // It is called only for an error.
  };

  // `is_runtime` is as in protocol::CodeMapping.
  SanitizerCode(const ElfImage& image, std::string_view path, bool is_runtime);

  [[nodiscard]] Role role_at(std::uint64_t address) const;

 private:
  Role elsewhere_ = Role::none;
  std::vector<std::pair<AddressRange, Role>> functions_;
};

}  // namespace braid::detail
