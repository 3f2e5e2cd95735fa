// Takes GreyConc through an entry's messages one at a time. The entry's Seed is about the message
// at the cursor, and starts afresh on the next.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <braid/base/archive.hpp>
#include <braid/stages/detail/grey/seed_walk.hpp>
#include <braid/stages/detail/messages/focus.hpp>

namespace braid::grey {

// Kept with each entry of the corpus.
struct MessageCursor {
  static constexpr std::string_view name = "grey-box-message";

  std::optional<std::size_t> index;  // Unset until the walk begins.

  void persist(Archive& archive) { archive(index); }
};

struct MessageWalk {
  MessageCursor& cursor;
  std::size_t max_size;
  messages::Focus focus{};  // The runner must pass its inputs through this.

  // As SeedWalk::advance. The messages before the first change were the parent's to solve.
  bool advance(SeedWalk& algorithm, ByteView stored, ByteView parent, Seed& seed,
               const Runner& runner, Random& random);
};

}  // namespace braid::grey
