// Byte strings, and the one hash that identifies their contents.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace braid {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

// XXH3. The same on every machine, so it may be stored.
[[nodiscard]] std::uint64_t content_hash(ByteView bytes);

[[nodiscard]] inline ByteView view_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

[[nodiscard]] inline std::string_view text_of(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

[[nodiscard]] inline Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

}  // namespace braid
