// Search (section III-F): finds inputs that take a condition the other way. It tries a linear
// relation, a string, a monotonic relation and a pair of words, and confirms each with a probe.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/path_constraint.hpp>

namespace braid::grey {

enum class Method : std::uint8_t { none, linear, string, monotonic };

struct Solution {
  Bytes input;
  std::size_t offset = 0;     // Where the solved bytes start.
  PathConstraint constraint;  // Keeps the input on its side of the condition.
};

struct SearchResult {
  Method method = Method::none;
  // For an inequality, the values at and on either side of the bound: the log does not tell < from
  // <=, and all three are worth a run.
  std::vector<Solution> solutions{};
  PathConstraint seed_constraint{};  // Keeps the seed on its side of the condition.
};

[[nodiscard]] SearchResult search(const Problem& problem);

}  // namespace braid::grey
