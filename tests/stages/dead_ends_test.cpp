// Which failed runs count as dead ends, their order, and their mutants.
#include <braid/framework/dead_ends.hpp>

#include <doctest/doctest.h>

#include <braid/stages/detail/dead_ends/dead_end_queue.hpp>
#include <braid/stages/detail/dead_ends/detour.hpp>

namespace braid::test {
namespace {

std::vector<EdgeHit> edges_from(std::uint16_t first, std::uint16_t end) {
  std::vector<EdgeHit> edges;
  for (std::uint16_t edge = first; edge < end; ++edge) edges.push_back({edge, 1});
  return edges;
}

TEST_CASE("a dead end needs edges that no entry and no earlier dead end has") {
  EdgeSet known;
  known.insert(edges_from(0, 10));
  DeadEnds<Bytes> dead_ends;
  CHECK_FALSE(dead_ends.is_new(edges_from(0, 10), known));
  REQUIRE(dead_ends.is_new(edges_from(0, 13), known));
  dead_ends.add({.input = {}, .edges = edges_from(0, 13)}, known);
  CHECK_FALSE(dead_ends.is_new(edges_from(5, 13), known));
  CHECK(dead_ends.take().front().edges == edges_from(10, 13));
  CHECK(dead_ends.take().empty());
}

TEST_CASE("a dead end is visited by its unreached edges, and not for ever") {
  detail::DeadEndQueue queue;
  queue.add({.input = {}, .parent = 1, .edges = edges_from(0, 4)});
  queue.add({.input = {}, .parent = 2, .edges = edges_from(10, 20)});
  EdgeSet known;
  CHECK(queue.next(known)->dead_end.parent == 2);
  known.insert(edges_from(10, 20));
  int visits = 0;
  for (; const auto* next = queue.next(known); ++visits) CHECK(next->dead_end.parent == 1);
  CHECK(visits == 32);
}

TEST_CASE("a detour fits the size limit, and never repeats the dead end") {
  constexpr std::size_t max_size = 24;
  Random random(1);
  const auto some_bytes = [&](std::size_t fewest) {
    Bytes bytes(random.between(fewest, max_size));
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.below(3));
    return bytes;
  };
  for (int round = 0; round < 10'000; ++round) {
    const Bytes dead_end = some_bytes(1);
    const Bytes mutant = detail::detour(dead_end, some_bytes(0), max_size, random, Tokens{});
    REQUIRE(mutant.size() <= max_size);
    REQUIRE(mutant != dead_end);
  }
}

}  // namespace
}  // namespace braid::test
