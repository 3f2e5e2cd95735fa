#include <braid/binary/functions/function_table.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include <braid/binary/elf/go_table.hpp>
#include <braid/binary/elf/imports.hpp>
#include <braid/binary/functions/guessed_entries.hpp>
#include <braid/binary/functions/unwind_table.hpp>

namespace braid::binary {
namespace {

constexpr std::size_t longest_mangled_name = 1024;

struct Start {
  std::string_view name{};
  std::uint64_t size = 0;  // 0 means that the function runs up to the next.
  bool has_symbol = false;
  bool is_local = false;

  // Of a function's aliases, "malloc" is better than "__libc_malloc".
  [[nodiscard]] auto obscurity() const {
    return std::tuple(!has_symbol, size == 0, is_local, name.find_first_not_of('_'), name.size());
  }
};

using Starts = std::map<std::uint64_t, Start>;

Starts starts_in(const ElfFile& elf, std::span<const Symbol> symbols) {
  const std::uint64_t mask = elf.has_mode_bit() ? ~1ULL : ~0ULL;
  Starts starts;
  for (const Symbol& symbol : symbols) {
    if (!symbol.is_function) continue;
    const Start start{symbol.name, symbol.size, true, symbol.is_local};
    Start& known = starts[symbol.address];
    if (start.obscurity() < known.obscurity()) known = start;
  }
  const GoTable go(elf);
  for (const GoTable::Function& function : go.functions()) {
    starts.try_emplace(function.begin, Start{function.name, function.end - function.begin, true});
  }

  std::uint64_t unexplained = 0;
  for (const auto& [name, range] : elf.code()) {
    if (name == ".init" || name == ".fini") starts.try_emplace(range.begin, Start{name});
    if (contains_any(name, {"plt", ".MIPS.stubs"})) {
      starts[range.begin] = {name, range.end - range.begin};
    } else {
      unexplained += range.end - range.begin;
    }
  }
  const std::uint64_t tolerated = unexplained / 2;
  for (const AddressRange range : unwound_ranges(elf)) {
    Start& start = starts[range.begin];
    if (start.size == 0) start.size = range.end - range.begin;
  }

  for (const auto& [address, start] : starts) unexplained -= std::min(unexplained, start.size);
  if (unexplained > tolerated || elf.has_mode_bit()) {
    // A file without sections does not say where its PLT is.
    const Imports imports(elf);
    for (const std::uint64_t entry : guessed_entries(elf)) {
      starts.try_emplace(entry & mask, Start{imports.is_stub(entry & mask) ? ".plt" : ""});
    }
  }
  return starts;
}

}  // namespace

std::vector<Function> find_functions(const ElfFile& elf, std::span<const Symbol> symbols) {
  std::vector<Function> functions;
  std::uint64_t sized_until = 0;
  for (const auto& [address, start] : starts_in(elf, symbols)) {
    const Section* section = elf.code_at(address);
    const std::optional<std::uint32_t> begin = elf.offset_at(address);
    if (section == nullptr || !begin || address < sized_until) continue;
    if (!functions.empty()) {
      if (*begin <= functions.back().begin) continue;
      functions.back().end = std::min(functions.back().end, *begin);
    }
    const std::uint64_t room = std::min(section->range.end - address, elf.bytes_at(address).size());
    const std::uint64_t size = start.size != 0 ? std::min(start.size, room) : room;
    if (start.size != 0) sized_until = address + size;
    functions.push_back(
        {start.name.empty() ? fmt::format("sub_{:x}", address) : readable_name(start.name), *begin,
         static_cast<std::uint32_t>(*begin + size), start.has_symbol,
         std::string(start.name.starts_with("_Z") ? start.name : "")});
  }
  return functions;
}

std::string readable_name(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find('@', 1)));
  if (!name.starts_with("_Z") || name.size() > longest_mangled_name) return name;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return demangled ? demangled.get() : name;
}

}  // namespace braid::binary
