// Finds a sanitizer's functions in a file by their names. A program has to export these for its
// libraries, so the names survive `strip`.
#pragma once

#include <braid/binary/module_file.hpp>

namespace braid::binary {

class SanitizerCode {
 public:
  enum class Role : std::uint8_t {
    none,
    checks,   // It may report an error, but may as well go on to call the program.
    reports,  // It is called only for an error.
  };

  // `is_runtime` is as in CodeMapping.
  SanitizerCode(const ModuleFile& file, std::string_view path, bool is_runtime);

  [[nodiscard]] Role role_at(std::uint64_t address) const;

 private:
  Role elsewhere_ = Role::none;
  std::vector<std::pair<AddressRange, Role>> functions_;
};

}  // namespace braid::binary
