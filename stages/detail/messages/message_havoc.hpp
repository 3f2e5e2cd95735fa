// Havoc's changes to a sequence of messages (base/messages.hpp). To *rearrange* is to insert, drop,
// repeat, swap, splice, split or merge whole messages. The mutators change the bytes within one.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>

namespace braid::messages {

struct Havoc {
  Random& random;
  std::size_t max_size;
  std::function<ByteView()> donor;     // Any entry, in its stored form.
  std::function<bool(Bytes&)> mutate;  // Changes a message that is not empty, if it can.

  // The stored form of a random variation, or nothing if no change applied.
  [[nodiscard]] std::optional<Bytes> mutant_of(std::vector<Bytes> sequence) const;
};

// A random one of the messages. It is empty if there are none.
[[nodiscard]] ByteView any_message(ByteView stored, Random& random);

// The input with its last message sent twice.
[[nodiscard]] Bytes with_last_repeated(ByteView stored, std::size_t max_size);

}  // namespace braid::messages
