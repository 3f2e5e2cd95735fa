// Equalities that span more than one field, and so are solved a piece at a time.
#pragma once

#include <optional>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/fields.hpp>
#include <braid/stages/detail/grey/improved/modular_line.hpp>

namespace braid::grey {

// An input in which the bytes from `offset` up to `end` have been solved.
struct SolvedRange {
  Bytes input;
  std::size_t offset = 0;
  std::size_t end = 0;
};

// Solves an operand that is the difference of the first unequal bytes, as strcmp's result is.
// Solving one byte reveals the next one's difference. Returns nothing unless several were solved.
[[nodiscard]] std::optional<SolvedRange> solve_string(const Problem& problem,
                                                      const ModularLine& line);

// Solves a loop that compares one field after another at one site. Most rounds add no coverage, so
// the corpus would not keep the intermediate inputs. Starts from the solution of the first round,
// and returns nothing if the next round does not follow the same line.
[[nodiscard]] std::optional<SolvedRange> follow_loop(const Problem& problem,
                                                     const ModularLine& line,
                                                     const Assignment& first);

// Solves `(a ^ k) | (b ^ l) == 0` for adjacent words a and b, which is how compilers inline memcmp.
// The operand is neither linear nor monotonic, but one of its bits is clear only where both words
// are right. So the four ways to fill the words with zeros or ones show every bit of k and l.
[[nodiscard]] std::optional<SolvedRange> solve_word_pair(const Problem& problem);

}  // namespace braid::grey
