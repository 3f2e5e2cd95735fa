// Search with better solvers. It tries a linear relation, a string, a monotonic relation and a pair
// of words, and confirms each with a probe.
#pragma once

#include <braid/stages/detail/grey/search.hpp>

namespace braid::grey {

// Where `lines` or `bisection` is off, the paper's solver takes its place. Where it is on, an
// inequality gives three inputs, at and on either side of the bound: the log does not tell < from
// <=, and all three are worth a run.
struct Solvers {
  bool lines = true;
  bool strings = true;
  bool bisection = true;
  bool word_pairs = true;

  [[nodiscard]] bool any() const { return lines || strings || bisection || word_pairs; }
};

[[nodiscard]] SearchResult improved_search(const Problem& problem, Solvers solvers = {});

}  // namespace braid::grey
