// A module's symbols and DWARF, from its own file or from a separate debug file. The debug file is
// looked for where GDB would look, by build id or debug link, and never over the network.
#pragma once

#include <braid/binary/elf/elf_file.hpp>

struct Dwarf;
struct Dwfl;
struct Dwfl_Module;

namespace braid::binary {

class DebugInfo {
 public:
  // `elf` is the file at `path`.
  DebugInfo(const std::string& path, const ElfFile& elf);

  // The defined symbols of the fullest table that there is.
  [[nodiscard]] std::vector<Symbol> symbols() const;
  [[nodiscard]] Dwarf* dwarf() const;

 private:
  const ElfFile& elf_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
};

}  // namespace braid::binary
