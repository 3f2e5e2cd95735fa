// Reads the 8-bit counters that a compiler has put on a program's edges.
#pragma once

#include <cstdint>
#include <span>

#include <braid/base/records/coverage.hpp>
#include <braid/base/records/execution.hpp>

namespace braid::detail {

// As many as an EdgeHit can tell apart.
inline constexpr std::uint32_t max_counters = 1 << 24;

struct Drained {
  std::uint32_t hits = 0;  // How many have been written.
  Work total = 0;          // The sum of the counters.
};

// Writes a hit for each counter that is not zero, and clears it. The first counter is `first_edge`.
// `hits` needs room for them all.
Drained drain_counters(std::span<std::uint8_t> counters, std::uint32_t first_edge, EdgeHit* hits);

}  // namespace braid::detail
