// What a shared library offers and needs, as its dynamic segment tells a loader. No section is
// used, because firmware often has none. Strings point into the file.
#pragma once

#include <string_view>
#include <vector>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::binary {

struct Export {
  std::string_view name;
  std::string_view version;  // Empty if it has none.
  bool is_function;
};

[[nodiscard]] std::uint64_t count_dynamic_symbols(const ElfFile& file);

// What a new program could link with, so each name only in its default version.
[[nodiscard]] std::vector<Export> exports_of(const ElfFile& file);

// The string of each entry with this tag, such as DT_NEEDED.
[[nodiscard]] std::vector<std::string_view> dynamic_strings(const ElfFile& file, std::uint64_t tag);

}  // namespace braid::binary
