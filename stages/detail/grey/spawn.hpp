// Spawn (section III-C): runs a seed with several values in one byte, and keeps the traces.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <braid/base/records/comparison.hpp>
#include <braid/stages/detail/grey/path_constraint.hpp>

namespace braid::grey {

using Trace = std::span<const Comparison>;

// One execution: the value that the byte had, and the comparisons that followed.
struct Spawned {
  std::uint8_t value = 0;
  Trace trace;
};

// Up to `count` values, evenly spaced from one end of the interval to the other.
[[nodiscard]] std::vector<std::uint8_t> spread(ByteInterval interval, std::size_t count);

// Adds an execution for each value that has none yet. The traces must outlive `executions`.
void spawn(std::vector<Spawned>& executions, Bytes input, std::size_t offset,
           std::span<const std::uint8_t> values, const std::function<Trace(const Bytes&)>& trace);

}  // namespace braid::grey
