// Floats and doubles as the comparison log holds them: as their bits, with a width of 4 or 8.
#pragma once

#include <bit>
#include <cstdint>

namespace braid::operands {

[[nodiscard]] inline double real_of(std::uint64_t bits, std::size_t width) {
  return width == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                : std::bit_cast<double>(bits);
}

[[nodiscard]] inline std::uint64_t bits_of(double real, std::size_t width) {
  return width == sizeof(float) ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
                                : std::bit_cast<std::uint64_t>(real);
}

// Numbers the values of one width in ascending order, with 0 for zero.
[[nodiscard]] inline std::int64_t rank_of(double real, std::size_t width) {
  const auto magnitude = static_cast<std::int64_t>(bits_of(real < 0 ? -real : real + 0.0, width));
  return real < 0 ? -magnitude : magnitude;
}

[[nodiscard]] inline double real_at(std::int64_t rank, std::size_t width) {
  const auto bits = static_cast<std::uint64_t>(rank);
  return rank < 0 ? -real_of(-bits, width) : real_of(bits, width);
}

}  // namespace braid::operands
