#include <braid/emulator/instrument/edges.hpp>

#include <emmintrin.h>

#include <bit>

namespace braid::runtime {
namespace {

constexpr std::uint32_t counters_per_block = 64;

// Far beyond any honest chain. Only a stray write could make a longer one, or a cycle.
constexpr int longest_chain = 1024;

constexpr auto buckets_by_count = [] {
  std::array<std::uint8_t, 129> buckets{};
  for (std::uint32_t count = 0; count < buckets.size(); ++count) buckets[count] = hit_bucket(count);
  return buckets;
}();

// One bit for each counter in the block that is not zero.
std::uint64_t nonzero_bits(const std::uint16_t* block) {
  const auto* vectors = reinterpret_cast<const __m128i*>(block);
  std::uint64_t zero_bits = 0;
  for (std::size_t pair = 0; pair < 4; ++pair) {
    // Packing saturates, so only zero becomes zero.
    const __m128i bytes = _mm_packs_epi16(vectors[2 * pair], vectors[2 * pair + 1]);
    const int zeros = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
    zero_bits |= static_cast<std::uint64_t>(zeros) << (16 * pair);
  }
  return ~zero_bits;
}

}  // namespace

std::uint16_t* edge_counter(protocol::EdgeTable& table, CodeLocation from, CodeLocation to) {
  auto& bucket = table.bucket_of(from, to);
  protocol::EdgeTable::Edge* added = nullptr;
  for (std::uint32_t head = bucket.load();;) {
    std::uint32_t number = head;
    for (int step = 0; number != 0 && number < protocol::max_edges && step < longest_chain;
         ++step) {
      const auto& edge = table.edges.items[number - 1];
      if (edge.from == from && edge.to == to) return &table.counters[number];
      number = edge.next;
    }
    if (added == nullptr) added = table.edges.claim();
    if (added == nullptr) return table.counters.data();
    *added = {from, to, head};
    number = static_cast<std::uint32_t>(added - table.edges.items.data()) + 1;
    if (bucket.compare_exchange_strong(head, number)) return &table.counters[number];
  }
}

std::size_t collect_hits(protocol::EdgeTable& table, std::span<EdgeHit> hits) {
  const std::size_t last_edge = table.edges.filled().size();
  std::size_t count = 0;
  table.counters[0] = 0;
  for (std::uint32_t first = 0; first <= last_edge; first += counters_per_block) {
    for (std::uint64_t bits = nonzero_bits(&table.counters[first]); bits != 0; bits &= bits - 1) {
      const std::uint32_t edge = first + static_cast<std::uint32_t>(std::countr_zero(bits));
      const std::size_t times = std::min<std::size_t>(table.counters[edge], 128);
      table.counters[edge] = 0;
      if (count < hits.size())
        hits[count++] = {edge % protocol::max_edges, buckets_by_count[times]};
    }
  }
  return count;
}

}  // namespace braid::runtime
