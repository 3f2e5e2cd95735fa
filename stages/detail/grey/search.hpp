// Search (section III-F): finds an input that takes a condition the other way, if the condition is
// linear or monotonic.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/stages/detail/grey/condition.hpp>
#include <braid/stages/detail/grey/fields.hpp>
#include <braid/stages/detail/grey/path_constraint.hpp>

namespace braid::grey {

enum class Method : std::uint8_t { none, linear, string, monotonic };

struct Solution {
  Bytes input;
  std::size_t offset = 0;     // The new seed's cursors start from here.
  PathConstraint constraint;  // Keeps the input on its side of the condition: the paper's "not c".
};

struct SearchResult {
  Method method = Method::none;
  std::vector<Solution> solutions{};  // One at most, in the paper.
  PathConstraint seed_constraint{};   // Keeps the seed on its side of the condition: the paper's c.
};

[[nodiscard]] SearchResult search(const Problem& problem);

// Seed generation (sections III-F3 and IV-C).
[[nodiscard]] SearchResult generate_seed(const Problem& problem, Penetration found, Method method);

}  // namespace braid::grey
