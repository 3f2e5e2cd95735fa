// Solves `(a ^ k) | (b ^ l) == 0` for adjacent words a and b, which is how compilers inline memcmp.
// It is neither linear nor monotonic, but a bit is clear just where both words are right. So the
// four ways to fill the words with zeros or ones show every bit of both.
#pragma once

#include <cstddef>
#include <optional>

#include <braid/stages/detail/grey/condition.hpp>

namespace braid::grey {

struct WordPair {
  Bytes input;
  std::size_t offset = 0;
  std::size_t end = 0;
};

[[nodiscard]] std::optional<WordPair> solve_word_pair(const Problem& problem);

}  // namespace braid::grey
