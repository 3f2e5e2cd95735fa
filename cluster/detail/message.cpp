#include <braid/cluster/detail/message.hpp>

#include <algorithm>

namespace braid::detail::cluster {

Message Message::announcing(ByteView input, std::size_t max_payload) {
  constexpr std::size_t overhead = 128;  // The fields, and NATS's headers.
  const std::size_t room = std::max(max_payload, smallest_piece + overhead) - overhead;

  Message message{.hash = content_hash(input), .size = static_cast<std::uint32_t>(input.size())};
  if (input.size() <= std::min(room, largest - overhead)) {
    message.contents.assign(input.begin(), input.end());
  } else {
    message.piece_size = static_cast<std::uint32_t>(std::min(room, largest_piece));
  }
  return message;
}

std::optional<Message> Message::decode(ByteView bytes, std::size_t max_size) {
  Message message;
  if (bytes.size() > largest || !Archive::load(bytes, message)) return std::nullopt;
  if (message.version != message_version || message.size > max_size) return std::nullopt;
  const bool in_pieces = message.contents.empty() && message.piece_size >= smallest_piece &&
                         message.piece_size <= largest_piece;
  if (message.piece_size != 0 && !in_pieces) return std::nullopt;
  return message;
}

std::size_t Message::pieces() const {
  return piece_size == 0 ? 0 : (std::size_t{size} + piece_size - 1) / piece_size;
}

ByteView Message::piece_of(ByteView input, std::size_t index) const {
  const ByteView rest = input.subspan(index * piece_size);
  return rest.first(std::min<std::size_t>(rest.size(), piece_size));
}

std::optional<Bytes> Message::assemble(const Pieces& piece_at) const {
  Bytes input = contents;
  for (std::size_t index = 0; index < pieces(); ++index) {
    const std::optional<Bytes> piece = piece_at(index);
    const std::size_t expected = std::min<std::size_t>(piece_size, size - input.size());
    if (!piece || piece->size() != expected) return std::nullopt;
    input.insert(input.end(), piece->begin(), piece->end());
  }
  if (input.size() != size || content_hash(input) != hash) return std::nullopt;
  return input;
}

}  // namespace braid::detail::cluster
