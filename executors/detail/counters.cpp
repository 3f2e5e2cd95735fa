#include <braid/executors/detail/counters.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace braid::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

// Nearly all counters are zero, so they are passed over a cache line at a time.
constexpr std::size_t line_size = 64;
constexpr std::size_t word_size = sizeof(std::uint64_t);

// The bucket of each count, shifted to its place in an EdgeHit.
constexpr auto buckets = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t count = 0; count < table.size(); ++count) {
    table[count] = std::uint32_t{hit_bucket(count)} << 24;
  }
  return table;
}();

std::uint64_t word_at(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, word_size);
  return word;
}

bool is_empty(const std::uint8_t* line) {
  std::uint64_t any = 0;
  for (std::size_t offset = 0; offset < line_size; offset += word_size) {
    any |= word_at(line + offset);
  }
  return any == 0;
}

// One bit for each byte that is not zero.
std::uint64_t occupied(const std::uint8_t* line) {
  constexpr std::uint64_t low_bits = 0x7f7f'7f7f'7f7f'7f7f;
  constexpr std::uint64_t gather = 0x0002'0408'1020'4081;  // Each byte's top bit, to the top byte.
  std::uint64_t mask = 0;
  for (std::size_t offset = 0; offset < line_size; offset += word_size) {
    const std::uint64_t word = word_at(line + offset);
    const std::uint64_t top_bits = (((word & low_bits) + low_bits) | word) & ~low_bits;
    mask |= (top_bits * gather >> 56) << offset;
  }
  return mask;
}

}  // namespace

Drained drain_counters(std::span<std::uint8_t> counters, std::uint32_t first_edge, EdgeHit* hits) {
  Drained drained;
  const auto take = [&](std::size_t index) {
    const std::uint8_t count = counters[index];
    counters[index] = 0;
    const std::uint32_t edge = first_edge + static_cast<std::uint32_t>(index);
    hits[drained.hits] = std::bit_cast<EdgeHit>(edge | buckets[count]);
    drained.hits += count != 0 ? 1 : 0;
    drained.total += count;
  };
  if (counters.size() < line_size) {
    for (std::size_t index = 0; index < counters.size(); ++index) take(index);
    return drained;
  }
  // The last line overlaps the one before it, in which all is zero by then.
  const std::size_t last_line = counters.size() - line_size;
  for (std::size_t done = 0; done < counters.size(); done += line_size) {
    const std::size_t start = std::min(done, last_line);
    if (is_empty(&counters[start])) continue;
    for (std::uint64_t mask = occupied(&counters[start]) >> (done - start); mask != 0;
         mask &= mask - 1) {
      take(done + static_cast<std::size_t>(std::countr_zero(mask)));
    }
  }
  return drained;
}

}  // namespace braid::detail
