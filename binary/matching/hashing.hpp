// Hashes of numbers and of text, which are the same on every machine and so may be stored.
#pragma once

#include <array>

#include <braid/base/bytes.hpp>

namespace braid::binary {

[[nodiscard]] inline std::uint64_t hash_of_text(std::string_view text) {
  return content_hash(view_of(text));
}

[[nodiscard]] std::uint64_t hash_of_numbers(auto... numbers) {
  const std::array words = {static_cast<std::uint64_t>(numbers)...};
  return content_hash({reinterpret_cast<const std::uint8_t*>(words.data()), sizeof words});
}

// Never 0.
[[nodiscard]] inline std::uint32_t short_hash(std::uint64_t hash) {
  return static_cast<std::uint32_t>(hash) | 1;
}

}  // namespace braid::binary
