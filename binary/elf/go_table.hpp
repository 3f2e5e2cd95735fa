// The table of functions in a Go program, its "pclntab". The runtime needs it, so `strip` leaves
// it. It is read in each of the forms that it has had since Go 1.2, and nothing in it is trusted.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

class GoTable {
 public:
  // Addresses are as in the file.
  struct Function {
    std::string_view name;
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t frame_sizes;  // The position of its list of frame sizes.
  };

  // The file must outlive the table, which is empty unless the file has Go code.
  explicit GoTable(const ElfFile& elf);

  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  [[nodiscard]] const Function* function_at(std::uint64_t address) const;

  // How far the function has lowered the stack pointer before that instruction.
  [[nodiscard]] std::optional<std::int64_t> frame_size(const Function& function,
                                                       std::uint64_t address) const;

 private:
  bool read(ByteView table, std::uint64_t text);

  bool is_big_endian_;
  ByteView table_;
  std::vector<Function> functions_;
};

}  // namespace braid::binary
