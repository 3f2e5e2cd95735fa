#include <braid/binary/elf/c_library.hpp>

#include <algorithm>
#include <array>

namespace braid::binary {
namespace {

// "__strlen_avx2" and "strlen" are, and "strlen_of_name" is not.
bool is_string_function(std::string_view name) {
  constexpr std::array stems = {
      "memchr",     "memrchr",     "rawmemchr", "memcmp",   "memcmpeq", "memcpy",  "memccpy",
      "memmove",    "mempcpy",     "memmem",    "strlen",   "strnlen",  "strchr",  "strchrnul",
      "strrchr",    "strcmp",      "strncmp",   "strcpy",   "strncpy",  "strlcpy", "stpcpy",
      "stpncpy",    "strcat",      "strncat",   "strstr",   "strspn",   "strcspn", "strpbrk",
      "strcasecmp", "strncasecmp", "wcslen",    "wcsnlen",  "wcschr",   "wcsrchr", "wcscmp",
      "wcsncmp",    "wcscpy",      "wcsncpy",   "wcpcpy",   "wcpncpy",  "wcscat",  "wcsncat",
      "wmemchr",    "wmemcmp",     "wordcopy",  "mbsrtowcs"};
  if (name.starts_with('_')) {
    name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
    name = name.substr(0, name.find('_'));
  }
  return std::ranges::find(stems, name) != stems.end();
}

}  // namespace

bool has_c_librarys_malloc(const ElfFile& file) {
  return std::ranges::any_of(file.function_symbols(), [](const Symbol& symbol) {
    return symbol.name == "_int_malloc" || symbol.name == "__libc_malloc_impl";
  });
}

std::vector<AddressRange> string_code_in(const ElfFile& file) {
  std::vector<AddressRange> ranges;
  for (const Symbol& symbol : file.function_symbols()) {
    if (is_string_function(symbol.name))
      ranges.push_back({symbol.address, symbol.address + symbol.size});
  }
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  return ranges;
}

}  // namespace braid::binary
