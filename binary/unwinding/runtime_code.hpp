// Finds the parts of the C and C++ runtimes and of sanitizers that are linked into a program. A
// crash in such code is blamed on its caller.
#pragma once

#include <braid/binary/module_file.hpp>

namespace braid::binary {

class RuntimeCode {
 public:
  explicit RuntimeCode(const ModuleFile& file);

  [[nodiscard]] bool contains(std::uint64_t address) const;

  // In a static program, `abort` and other cold code of the C library lie before the entry point,
  // mixed with the program's own cold code.
  [[nodiscard]] bool may_contain(std::uint64_t address) const { return address < cold_end_; }

 private:
  std::vector<AddressRange> ranges_;
  std::uint64_t cold_end_ = 0;
};

}  // namespace braid::binary
