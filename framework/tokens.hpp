// Byte strings that mean something to the target: those of the user's dictionaries, and those that
// stages learn on the way. Shared data, so what one part learns the others can use.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/session.hpp>

namespace braid {

class Tokens {
 public:
  static constexpr std::string_view name = "tokens";
  static constexpr std::size_t max_learned = 2048;

  // Loads the dictionaries. Throws UsageError if one is unreadable or malformed.
  void start(const Session& session);

  // Returns whether the token is new. When there are too many, the oldest makes way.
  bool learn(ByteView token);

  // Picks a given or a learned token with equal chance, so that a short dictionary is not drowned
  // out. Empty if there are none. Valid until the next `learn`.
  [[nodiscard]] ByteView pick(Random& random) const;

  void declare(Declarations& declarations) { declarations.counter("learned", times_learned_); }
  void persist(Archive& archive) { archive(learned_); }

 private:
  std::vector<Bytes> given_;
  std::vector<Bytes> learned_;
  std::unordered_set<std::uint64_t> hashes_;  // Of the given and the learned.
  std::uint64_t times_learned_ = 0;
};

}  // namespace braid
