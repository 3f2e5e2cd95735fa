#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <braid/base/text.hpp>

#include "report/coverage/exports.hpp"

namespace braid::report {
namespace {

struct Entry {
  std::uint32_t start;  // From the module's base.
  std::uint16_t size;
  std::uint16_t module;
};
static_assert(sizeof(Entry) == 8);

// Position-independent modules get bases from here, so that no two overlap.
constexpr std::uint64_t first_free_base = 0x4000'0000'0000;
constexpr std::uint64_t between_bases = std::uint64_t{1} << 32;

// Readers split the line at each ", ".
std::string path_field(const std::string& path) {
  std::string field = printable(path);
  for (std::size_t at = 0; (at = field.find(", ", at)) != std::string::npos;) {
    field.replace(at, 1, "\\x2c");
  }
  return field;
}

void add_blocks(const ModuleCode& code, std::uint16_t id, std::vector<Entry>& entries) {
  constexpr std::uint32_t largest = std::numeric_limits<std::uint16_t>::max();
  const std::uint64_t base = code.file.extent().begin;
  for (const auto& [begin, block] : code.graph.blocks()) {
    if (!block.executed) continue;
    const auto start = static_cast<std::uint32_t>(*code.file.address_of(begin) - base);
    for (std::uint32_t done = 0; done < block.size(); done += largest) {
      const auto size = static_cast<std::uint16_t>(std::min(block.size() - done, largest));
      entries.push_back({start + done, size, id});
    }
  }
}

}  // namespace

std::string as_drcov(const ExecutedCode& executed) {
  std::string text = fmt::format(
      "DRCOV VERSION: 2\nDRCOV FLAVOR: drcov\nModule Table: version 2, count {}\n"
      "Columns: id, base, end, entry, path\n",
      executed.modules().size());
  std::vector<Entry> entries;
  std::uint16_t id = 0;
  for (const ModuleCode& code : executed.modules()) {
    const auto [begin, end] = code.file.extent();
    const std::uint64_t base = begin != 0 ? begin : first_free_base + id * between_bases;
    text += fmt::format("{:3}, {:#018x}, {:#018x}, {:#018x}, {}\n", id, base, base + (end - begin),
                        0, path_field(code.module.path));
    add_blocks(code, id++, entries);
  }
  text += fmt::format("BB Table: {} bbs\n", entries.size());
  return text.append(reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(Entry));
}

}  // namespace braid::report
