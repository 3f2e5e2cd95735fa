// Equalities that span more than one field, and so are solved a piece at a time.
#pragma once

#include <optional>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/fields.hpp>
#include <braid/stages/detail/grey/linear.hpp>

namespace braid::grey {

// An input in which the bytes from `offset` up to `end` have been solved.
struct SolvedRange {
  Bytes input;
  std::size_t offset = 0;
  std::size_t end = 0;
};

// For an operand that is the difference of the first unequal bytes, as strcmp's result is: solving
// one byte only brings the next one's difference into view. Returns as much as could be solved, if
// that is more than a byte.
[[nodiscard]] std::optional<SolvedRange> solve_string(const Problem& problem, const Line& line);

// For a loop that compares one field after another at the same site. Few of its rounds change the
// coverage, so the corpus would not keep the steps. Starts from a solution for one round, and
// returns nothing if the next does not follow the same line.
[[nodiscard]] std::optional<SolvedRange> follow_loop(const Problem& problem, const Line& line,
                                                     const Assignment& first);

// Solves `(a ^ k) | (b ^ l) == 0` for adjacent words a and b, which is how compilers inline memcmp.
// The operand is neither linear nor monotonic, but one of its bits is clear only where both words
// are right. So the four ways to fill the words with zeros or ones show every bit of k and l.
[[nodiscard]] std::optional<SolvedRange> solve_word_pair(const Problem& problem);

}  // namespace braid::grey
