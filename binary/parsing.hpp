// Reads numbers and strings from untrusted bytes, and matches names against lists.
#pragma once

#include <algorithm>
#include <cstring>

#include <braid/base/bytes.hpp>

namespace braid::binary {

// The number of `size` bytes at `position`, or 0 if they are not all there.
[[nodiscard]] inline std::uint64_t number_in(ByteView bytes, std::uint64_t position,
                                             std::size_t size, bool is_big_endian = false) {
  std::uint64_t number = 0;
  if (position < bytes.size() && bytes.size() - position >= size) {
    std::memcpy(&number, &bytes[position], std::min(size, sizeof number));
    if (is_big_endian && size > 1) number = __builtin_bswap64(number) >> (64 - 8 * size);
  }
  return number;
}

// The string that starts at `position`, without its zero.
[[nodiscard]] inline std::string_view string_in(ByteView bytes, std::uint64_t position) {
  const std::string_view rest = text_of(bytes.subspan(std::min(position, bytes.size())));
  return rest.substr(0, rest.find('\0'));
}

[[nodiscard]] constexpr std::int64_t sign_extended(std::uint64_t value, std::size_t bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

using Names = std::initializer_list<std::string_view>;

[[nodiscard]] inline bool is_among(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

[[nodiscard]] inline bool starts_with_any(std::string_view text, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

[[nodiscard]] inline bool contains_any(std::string_view text, Names parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

// Whether a symbol is one of libstdc++'s functions that throw, such as std::__throw_bad_alloc.
[[nodiscard]] inline bool is_std_throw(std::string_view symbol) {
  return symbol.starts_with("_ZSt") && contains_any(symbol, {"__throw_"});
}

}  // namespace braid::binary
