// Turns places in the target's code into words. Each module's file is opened once.
//
//   Symbols symbols;
//   const Place place = symbols.place(module, offset_of(location));
//   fmt::print("{} {}\n", printable(place.where()), printable(place.source()));
#pragma once

#include <map>
#include <string>
#include <vector>

#include <braid/base/records/module.hpp>
#include <braid/binary/module_file.hpp>

namespace braid::binary {

struct Place {
  std::string module;
  std::uint64_t address = 0;  // As a disassembler shows it, or the offset if the file is no help.
  std::vector<SourceFrame> frames;  // As from ModuleFile::frames_at.

  // "readelf+0x1a53".
  [[nodiscard]] std::string where() const;
  // "parse at /src/elf.c:12", "parse", "sub_1a40" or "", for the innermost frame.
  [[nodiscard]] std::string source() const;
};

class Symbols {
 public:
  [[nodiscard]] const ModuleFile& file(const Module& module);
  [[nodiscard]] Place place(const Module& module, std::uint32_t offset);

 private:
  std::map<std::string, ModuleFile> files_;
};

}  // namespace braid::binary
