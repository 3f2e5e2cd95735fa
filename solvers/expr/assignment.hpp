// New values for some bytes of the seed. The other bytes keep theirs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace braid::solvers {

struct ByteValue {
  std::uint32_t byte = 0;
  std::uint8_t value = 0;

  bool operator==(const ByteValue&) const = default;
};

// Each byte appears at most once.
using Assignment = std::vector<ByteValue>;

[[nodiscard]] inline std::vector<std::uint8_t> patched(std::span<const std::uint8_t> seed,
                                                       const Assignment& assignment) {
  std::vector<std::uint8_t> input(seed.begin(), seed.end());
  for (const auto [byte, value] : assignment) input.at(byte) = value;
  return input;
}

}  // namespace braid::solvers
