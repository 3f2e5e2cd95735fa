// The input of a server or a client is a sequence of messages. Its *stored form* is the 8 bytes
// `BRAIDMSG`, and then for each message a 32-bit little-endian length and that many bytes. The
// magic number and the lengths are the *framing*. Any other bytes are a single message.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string_view>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid::messages {

inline constexpr std::string_view magic = "BRAIDMSG";
inline constexpr std::size_t length_size = 4;

// Where a message's bytes lie in the stored form.
struct Extent {
  std::size_t offset = 0;
  std::size_t size = 0;

  [[nodiscard]] std::size_t end() const { return offset + size; }
  [[nodiscard]] ByteView in(ByteView stored) const { return stored.subspan(offset, size); }
  bool operator==(const Extent&) const = default;
};

[[nodiscard]] inline bool is_framed(ByteView stored) { return text_of(stored).starts_with(magic); }

// The message that follows `previous`, or the first one. Any bytes read as some sequence: a length
// beyond the end takes the rest, and a length that is cut short is ignored. A message may be empty.
[[nodiscard]] inline std::optional<Extent> next(ByteView stored,
                                                std::optional<Extent> previous = {}) {
  if (!is_framed(stored)) return previous ? std::nullopt : std::optional(Extent{0, stored.size()});
  const std::size_t offset = (previous ? previous->end() : magic.size()) + length_size;
  if (offset > stored.size()) return std::nullopt;
  std::size_t length = 0;
  for (std::size_t back = 1; back <= length_size; ++back) {
    length = length << 8 | stored[offset - back];
  }
  return Extent{offset, std::min(length, stored.size() - offset)};
}

[[nodiscard]] inline std::vector<Extent> extents(ByteView stored) {
  std::vector<Extent> all;
  for (auto message = next(stored); message; message = next(stored, message)) {
    all.push_back(*message);
  }
  return all;
}

// Copies of the messages.
[[nodiscard]] inline std::vector<Bytes> split(ByteView stored) {
  std::vector<Bytes> all;
  for (auto message = next(stored); message; message = next(stored, message)) {
    const ByteView bytes = message->in(stored);
    all.emplace_back(bytes.begin(), bytes.end());
  }
  return all;
}

// The stored form of a range of byte strings. A single message is stored as it is, unless it
// begins with the magic number.
[[nodiscard]] inline Bytes join(const std::ranges::sized_range auto& sequence) {
  if (std::ranges::size(sequence) == 1) {
    const ByteView only = *std::ranges::begin(sequence);
    if (!is_framed(only)) return {only.begin(), only.end()};
  }
  Bytes stored = bytes_of(magic);
  for (const ByteView message : sequence) {
    for (std::size_t byte = 0; byte < length_size; ++byte) {
      stored.push_back(static_cast<std::uint8_t>(message.size() >> (8 * byte)));
    }
    stored.insert(stored.end(), message.begin(), message.end());
  }
  return stored;
}

}  // namespace braid::messages
