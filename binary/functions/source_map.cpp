#include <braid/binary/functions/source_map.hpp>

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <filesystem>

#include <braid/binary/functions/function_table.hpp>

namespace braid::binary {
namespace {

constexpr int deepest_scope = 128;

std::string_view text_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

Dwarf_Word number_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(&die, name, &attribute), &number) == 0 ? number : 0;
}

// C's linkage names are the library's private aliases, such as __GI_abort.
std::string name_of(Dwarf_Die function) {
  const std::string_view linkage = text_attribute(function, DW_AT_linkage_name);
  if (linkage.starts_with("_Z")) return readable_name(linkage);
  return std::string(text_attribute(function, DW_AT_name));
}

// Adds the functions below `scope` that hold the address, the outermost first.
bool find_scopes(Dwarf_Die scope, Dwarf_Addr address, int depth, std::vector<Dwarf_Die>& found) {
  Dwarf_Die child;
  if (depth > deepest_scope || dwarf_child(&scope, &child) != 0) return false;
  do {
    const int tag = dwarf_tag(&child);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (is_function && dwarf_haspc(&child, address) == 1) {
      found.push_back(child);
      find_scopes(child, address, depth + 1, found);
      return true;
    }
    // A lambda's code is described within its parent, and lies outside it.
    if (tag != DW_TAG_inlined_subroutine && find_scopes(child, address, depth + 1, found)) {
      return true;
    }
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

}  // namespace

struct SourceMap::Unit {
  Dwarf_Die die;
  Dwarf_Die scopes;  // Differs from `die` if the unit is split into a .dwo file.

  [[nodiscard]] std::string full_path(const char* file) const {
    if (file == nullptr) return {};
    const std::filesystem::path folder = text_attribute(die, DW_AT_comp_dir);
    // libdw has put the folder in front of some names already.
    const bool joined = std::string_view(file).starts_with((folder / "").native());
    return (joined ? file : folder / file).lexically_normal();
  }

  [[nodiscard]] SourceFrame call_site_of(Dwarf_Die inlined) const {
    Dwarf_Die unit = scopes;
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
    const Dwarf_Word file = number_attribute(inlined, DW_AT_call_file);
    return {"", full_path(dwarf_filesrc(files, file, nullptr, nullptr)),
            static_cast<unsigned>(number_attribute(inlined, DW_AT_call_line)),
            static_cast<unsigned>(number_attribute(inlined, DW_AT_call_column))};
  }
};

SourceMap::SourceMap(const ElfFile& elf, Dwarf* dwarf) : elf_(elf) {
  Dwarf_CU* position = nullptr;
  std::uint8_t type = 0;
  for (Unit unit{}; dwarf != nullptr && dwarf_get_units(dwarf, position, &position, nullptr, &type,
                                                        &unit.die, &unit.scopes) == 0;) {
    if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
    if (unit.scopes.addr == nullptr) unit.scopes = unit.die;
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0;
         (next = dwarf_ranges(&unit.die, next, &base, &begin, &end)) > 0;) {
      // Code that the linker dropped is left at address 0 or 1.
      if (begin > 1 && begin < end) begin_and_unit_by_end_.try_emplace(end, begin, units_.size());
    }
    units_.push_back(unit);
  }
}

SourceMap::~SourceMap() = default;

std::vector<SourceFrame> SourceMap::frames_at(std::uint64_t address) const {
  if (elf_.instruction_set() == InstructionSet::mips) address |= 1;  // As DWARF has it for MIPS16.
  const auto range = begin_and_unit_by_end_.upper_bound(address);
  if (range == begin_and_unit_by_end_.end() || address < range->second.first) return {};
  Unit unit = units_[range->second.second];

  std::vector<SourceFrame> frames(1);
  if (Dwarf_Line* row = dwarf_getsrc_die(&unit.die, address)) {
    int line = 0;
    int column = 0;
    dwarf_lineno(row, &line);
    dwarf_linecol(row, &column);
    frames[0] = {"", unit.full_path(dwarf_linesrc(row, nullptr, nullptr)),
                 static_cast<unsigned>(line), static_cast<unsigned>(column)};
  }
  std::vector<Dwarf_Die> scopes;
  find_scopes(unit.scopes, address, 0, scopes);
  for (; !scopes.empty(); scopes.pop_back()) {
    frames.back().function = name_of(scopes.back());
    if (dwarf_tag(&scopes.back()) != DW_TAG_inlined_subroutine) break;
    frames.push_back(unit.call_site_of(scopes.back()));
  }
  return frames;
}

std::map<std::string, std::vector<Statement>> SourceMap::statements() const {
  std::map<std::string, std::vector<Statement>> by_file;
  for (Unit unit : units_) {
    Dwarf_Lines* rows = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(&unit.die, &rows, &count) != 0) continue;
    std::map<const char*, std::vector<Statement>*> lists;
    for (std::size_t index = 0; index < count; ++index) {
      Dwarf_Line* row = dwarf_onesrcline(rows, index);
      const char* file = dwarf_linesrc(row, nullptr, nullptr);
      Dwarf_Addr address = 0;
      int line = 0;
      bool begins = false;
      bool ends = false;
      dwarf_lineaddr(row, &address);
      if (elf_.has_mode_bit()) address &= ~Dwarf_Addr{1};
      dwarf_lineno(row, &line);
      dwarf_linebeginstatement(row, &begins);
      dwarf_lineendsequence(row, &ends);
      const std::optional<std::uint32_t> offset = elf_.offset_at(address);
      if (!begins || ends || line <= 0 || file == nullptr || !offset ||
          elf_.code_at(address) == nullptr) {
        continue;
      }
      std::vector<Statement>*& list = lists[file];
      if (list == nullptr) list = &by_file[unit.full_path(file)];
      list->push_back({*offset, static_cast<unsigned>(line)});
    }
  }
  return by_file;
}

}  // namespace braid::binary
