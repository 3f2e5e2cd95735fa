// The campaign's one source of randomness. Equal seeds give equal sequences on every machine, which
// the standard library's distributions do not promise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

namespace braid {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // SplitMix64.
  std::uint64_t next() {
    std::uint64_t x = state_ += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  // In [0, bound), or 0 if the bound is 0.
  std::size_t below(std::size_t bound) {
    return static_cast<std::size_t>((static_cast<__uint128_t>(next()) * bound) >> 64);
  }

  // In [low, high].
  std::size_t between(std::size_t low, std::size_t high) { return low + below(high - low + 1); }

  // In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  std::uint8_t byte() { return static_cast<std::uint8_t>(next()); }

  bool one_in(std::size_t odds) { return below(odds) == 0; }

  // One element of a range that is not empty.
  decltype(auto) pick(auto&& range) { return range[below(std::size(range))]; }

 private:
  std::uint64_t state_;
};

// A hash of two numbers.
[[nodiscard]] inline std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  return Random(Random(first).next() ^ second).next();
}

}  // namespace braid
