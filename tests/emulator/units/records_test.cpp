// The runtime's own data structures, against simple models.
#include <bitset>
#include <map>

#include <doctest/doctest.h>

#include <braid/base/random.hpp>
#include <braid/emulator/heap/chunks.hpp>
#include <braid/emulator/instrument/edges.hpp>
#include <braid/emulator/snapshot/page_set.hpp>

#include "fake_guest.hpp"

namespace braid::test {
namespace {

using namespace braid::runtime;

TEST_CASE("a set of pages holds what a bit for each page would, in ranges that do not touch") {
  Random random(1);
  PageSet set;
  std::bitset<64> model;
  for (int step = 0; step < 5000; ++step) {
    const std::uint64_t first = random.next() % 56;
    const std::uint64_t end = first + random.next() % 9;
    const bool inserts = random.next() % 2 == 0;
    const Pages pages{first * page_size, end * page_size};
    inserts ? set.insert(pages) : set.erase(pages);
    for (std::uint64_t page = first; page < end; ++page) model[page] = inserts;

    std::bitset<64> held;
    std::optional<Address> last_end;
    for (const Pages range : set.ranges()) {
      REQUIRE((!range.empty() && last_end < range.start));
      last_end = range.end;
      for (Address at = range.start; at < range.end; at += page_size) held.set(at / page_size);
    }
    REQUIRE(held == model);
  }
}

TEST_CASE("each edge has a counter of its own, and collecting the hits clears them") {
  const FakeGuest guest;
  protocol::EdgeTable& table = guest.runtime->channel.edge_table;
  Random random(2);
  std::map<std::pair<CodeLocation, CodeLocation>, std::uint16_t*> counters;
  for (int step = 0; step < 200'000; ++step) {
    const std::pair edge(random.next() % 400, random.next() % 400);
    std::uint16_t* counter = edge_counter(table, edge.first, edge.second);
    REQUIRE(counters.try_emplace(edge, counter).first->second == counter);
    ++*counter;
  }
  std::vector<EdgeHit> hits(protocol::max_edges);
  CHECK(collect_hits(table, hits) == counters.size());
  CHECK(collect_hits(table, hits) == 0);
}

TEST_CASE("chunks never overlap, and a restore gives the next run the same ones") {
  heap::Chunks chunks({1 << 20, 1 << 30});
  REQUIRE(chunks.take(100) != nullptr);
  chunks.take_snapshot();
  const auto run = [&] {
    Random random(3);
    std::vector<Address> starts;
    for (int step = 0; step < 2000; ++step) {
      const std::uint64_t size = 1 + random.next() % 50'000;
      heap::Chunk* chunk = chunks.take(size);
      REQUIRE((chunk != nullptr && chunk->end - chunk->start >= size));
      starts.push_back(chunk->start);
      if (random.next() % 2 == 0) chunks.give_back(*chunk, {});
    }
    const auto overlap = [](const heap::Chunk& low, const heap::Chunk& high) {
      return low.end > high.start;
    };
    CHECK(std::ranges::adjacent_find(chunks.all(), overlap) == chunks.all().end());
    chunks.restore();
    CHECK(chunks.all().size() == 1);
    return starts;
  };
  const std::vector<Address> first = run();
  CHECK(run() == first);
}

}  // namespace
}  // namespace braid::test
