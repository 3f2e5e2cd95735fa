// Equalities that span more than one field, and so are solved a piece at a time.
#pragma once

#include <optional>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/search/fields.hpp>
#include <braid/stages/detail/grey/search/linear.hpp>

namespace braid::grey {

// An input in which the bytes from the cursor's up to `end` have been solved.
struct Spelling {
  Bytes input;
  std::size_t end = 0;
};

// For an operand that is the difference of the first unequal bytes, as strcmp's result is: solving
// one byte only brings the next one's difference into view. Returns as much as could be solved, if
// that is more than a byte.
[[nodiscard]] std::optional<Spelling> spell_string(const Problem& problem, const Line& line);

// For a loop that compares one field after another at the same site. Few of its rounds change the
// coverage, so the corpus would not keep the steps. Starts from a solution for one round, and
// returns nothing if the next does not follow the same line.
[[nodiscard]] std::optional<Spelling> follow_loop(const Problem& problem, const Line& line,
                                                  const Assignment& first);

}  // namespace braid::grey
