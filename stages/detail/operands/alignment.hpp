// Pairs the comparisons of two runs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <braid/observers/comparisons.hpp>
#include <braid/stages/frontier.hpp>

namespace braid::operands {

using Trace = std::span<const Comparison>;

// One of a comparison's two operands.
using Side = std::uint64_t Comparison::*;

[[nodiscard]] constexpr Side opposite(Side side) {
  return side == &Comparison::left ? &Comparison::right : &Comparison::left;
}

// A comparison, and the same execution of its site in another run.
struct Aligned {
  const Comparison* one;
  const Comparison* other;  // `one` again, if the other run did not get there.
  std::uint32_t occurrence;
  bool is_last;  // Of its site.

  [[nodiscard]] bool varies(Side side) const { return one->*side != other->*side; }
  [[nodiscard]] ProbeComparison probe() const { return {one->site, occurrence}; }
  // What a loop does in between is mostly more of the same.
  [[nodiscard]] bool is_first_or_last() const { return occurrence == 0 || is_last; }
};

// One for each comparison of `one`, in order. A loop that goes round more often in one of the runs
// does not put the rest out of step.
[[nodiscard]] std::vector<Aligned> align(Trace one, Trace other);

// Names the place where a run gave up, for an attempt that aims at no single comparison.
[[nodiscard]] Goal ending_of(Trace trace);

}  // namespace braid::operands
