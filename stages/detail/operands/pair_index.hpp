// Finds the offsets at which two byte strings have a given pair of values, without a scan.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid::operands {

class PairIndex {
 public:
  PairIndex(ByteView first, ByteView second) {
    entries_.resize(std::min(first.size(), second.size()));
    for (std::uint32_t offset = 0; offset < entries_.size(); ++offset) {
      entries_[offset] = {pair_of(first[offset], second[offset]), offset};
    }
    std::ranges::sort(entries_);
  }

  // Returns the offsets at which the two strings have these values, in ascending order.
  [[nodiscard]] auto offsets(std::uint8_t first, std::uint8_t second) const {
    return std::ranges::equal_range(entries_, pair_of(first, second), {}, &Entry::first) |
           std::views::values;
  }

 private:
  using Entry = std::pair<std::uint32_t, std::uint32_t>;

  static std::uint32_t pair_of(std::uint32_t first, std::uint32_t second) {
    return first << 8 | second;
  }

  std::vector<Entry> entries_;
};

}  // namespace braid::operands
