// The message that announces one input (docs/guides/cluster.md). A small input is inside it; a
// large one is stored in pieces, which a reader asks for. So a reader never holds half an input.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <braid/base/archive.hpp>
#include <braid/base/bytes.hpp>

namespace braid::detail::cluster {

inline constexpr std::uint8_t message_version = 1;

struct Message {
  // Bounds a batch of messages, which a node holds whole.
  static constexpr std::size_t largest = 16 << 10;
  // The lower bound limits the requests that one message can cause.
  static constexpr std::size_t smallest_piece = 512;
  static constexpr std::size_t largest_piece = 256 << 10;

  std::uint8_t version = message_version;
  std::uint64_t hash = 0;
  std::uint32_t size = 0;
  std::uint32_t piece_size = 0;  // 0 if the input is in `contents`.
  Bytes contents{};

  // For a server that takes `max_payload` bytes at a time.
  [[nodiscard]] static Message announcing(ByteView input, std::size_t max_payload);

  // Nothing unless it is well formed, and announces at most `max_size` bytes.
  [[nodiscard]] static std::optional<Message> decode(ByteView bytes, std::size_t max_size);

  [[nodiscard]] std::size_t pieces() const;
  [[nodiscard]] ByteView piece_of(ByteView input, std::size_t index) const;

  // The input, or nothing if a piece is missing or the whole is not what was announced.
  using Pieces = std::function<std::optional<Bytes>(std::size_t index)>;
  [[nodiscard]] std::optional<Bytes> assemble(const Pieces& piece_at) const;

  void persist(Archive& archive) { archive(version, hash, size, piece_size, contents); }
};

}  // namespace braid::detail::cluster
