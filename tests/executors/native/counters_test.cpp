#include <braid/executors/detail/counters.hpp>

#include <vector>

#include <doctest/doctest.h>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>

namespace braid::detail {
namespace {

TEST_CASE("draining counters gives each one that is set, in order, and touches nothing else") {
  constexpr std::uint8_t guard = 0xaa;
  Random random(1);
  for (std::uint32_t size = 0; size < 300; ++size) {
    for (const std::size_t odds : {1U, 9U, 200U}) {
      Bytes memory(size + 2, guard);
      const auto counters = std::span(memory).subspan(1, size);
      std::vector<EdgeHit> expected;
      Work total = 0;
      for (std::uint32_t index = 0; index < size; ++index) {
        const std::uint8_t count = counters[index] = random.one_in(odds) ? random.byte() : 0;
        if (count != 0) expected.push_back({(index + 7) & 0xffff, hit_bucket(count)});
        total += count;
      }

      std::vector<EdgeHit> hits(size);
      const Drained drained = drain_counters(counters, 7, hits.data());
      hits.resize(drained.hits);
      REQUIRE((hits == expected));
      REQUIRE(drained.total == total);
      Bytes cleared(size + 2);
      cleared.front() = cleared.back() = guard;
      REQUIRE((memory == cleared));
    }
  }
}

}  // namespace
}  // namespace braid::detail
