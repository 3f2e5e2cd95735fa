// The functions that a file imports. A slot is the word that the loader sets to an import's
// address, and a stub is the code in the PLT that jumps through a slot.
#pragma once

#include <map>
#include <string_view>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

class Imports {
 public:
  explicit Imports(const ElfFile& elf);

  // The name of the imported function that a call or a jump leads to. Empty if there is none.
  [[nodiscard]] std::string_view called_by(const Instruction& instruction) const;

  [[nodiscard]] bool is_stub(std::uint64_t address) const {
    return slots_.contains(slot_of_stub(address));
  }

 private:
  [[nodiscard]] std::uint64_t slot_of_stub(std::uint64_t address) const;

  const ElfFile& elf_;
  std::uint64_t got_ = 0;
  std::map<std::uint64_t, std::string_view> slots_;
};

}  // namespace braid::binary
