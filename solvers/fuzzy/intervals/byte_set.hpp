// The exact set of values that one input byte may take. Unlike an interval, it can have gaps.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <braid/solvers/fuzzy/intervals/wrapped_interval.hpp>

namespace braid::solvers {

class ByteSet {
 public:
  static constexpr unsigned capacity = 256;

  ByteSet() = default;  // Empty.
  explicit ByteSet(const WrappedInterval& interval);
  [[nodiscard]] static constexpr ByteSet full() {
    ByteSet all;
    all.words_.fill(~std::uint64_t{0});
    return all;
  }

  void insert(std::uint8_t value) { words_[value / 64] |= std::uint64_t{1} << value % 64; }
  ByteSet& operator&=(const ByteSet& other);

  [[nodiscard]] bool contains(std::uint8_t value) const {
    return (words_[value / 64] >> value % 64 & 1) != 0;
  }
  [[nodiscard]] bool empty() const { return *this == ByteSet{}; }
  // Whether the set has a member that is not `value`.
  [[nodiscard]] bool has_other_than(std::uint8_t value) const;
  [[nodiscard]] unsigned size() const;
  [[nodiscard]] std::vector<std::uint8_t> values() const;

  // For a set that is not empty: the member closest to `value`, and the shortest arc around all.
  [[nodiscard]] std::uint8_t nearest(std::uint8_t value) const;
  [[nodiscard]] WrappedInterval hull() const;

  bool operator==(const ByteSet&) const = default;

 private:
  std::array<std::uint64_t, capacity / 64> words_{};
};

}  // namespace braid::solvers
