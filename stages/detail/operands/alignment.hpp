// Pairs each comparison of one run with the same execution of the same site in another run.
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
  bool is_last;  // It is the last execution of its site.

  [[nodiscard]] bool varies(Side side) const { return one->*side != other->*side; }
  [[nodiscard]] ProbeComparison probe() const { return {one->site, occurrence}; }
  // Most stages skip the executions in between, which are usually similar rounds of a loop.
  [[nodiscard]] bool is_first_or_last() const { return occurrence == 0 || is_last; }
};

// Returns a pair for each comparison of `one`, in order. Executions are counted for each site, so a
// loop that goes round more often in one run does not misalign the rest.
[[nodiscard]] std::vector<Aligned> align(Trace one, Trace other);

// Returns a goal that identifies where a run ended, for attempts that aim at no single comparison.
[[nodiscard]] Goal ending_of(Trace trace);

// The same for a server, whose runs all end in its main loop. It identifies the sites reached.
[[nodiscard]] Goal reach_of(Trace trace);

}  // namespace braid::operands
