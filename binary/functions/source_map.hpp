// What DWARF says of addresses: their lines, and the functions that were inlined there.
#pragma once

#include <map>
#include <vector>

#include <braid/binary/functions/debug_info.hpp>
#include <braid/binary/functions/function.hpp>

namespace braid::binary {

class SourceMap {
 public:
  SourceMap(const ElfFile& elf, Dwarf* dwarf);
  ~SourceMap();

  // The innermost inlined function comes first. Empty if no compilation unit holds the address.
  [[nodiscard]] std::vector<SourceFrame> frames_at(std::uint64_t address) const;

  [[nodiscard]] std::map<std::string, std::vector<Statement>> statements() const;

 private:
  struct Unit;

  const ElfFile& elf_;
  std::vector<Unit> units_;
  // Clang leaves out .debug_aranges, which libdw's own look-up needs.
  std::map<std::uint64_t, std::pair<std::uint64_t, std::size_t>> begin_and_unit_by_end_;
};

}  // namespace braid::binary
