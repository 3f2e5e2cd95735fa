// The target shares the pools' memory, so they may hold anything.
#include <doctest/doctest.h>

#include <braid/base/random.hpp>
#include <braid/stages/concolic/trace_walk.hpp>

#include "support/tracing.hpp"

namespace braid::test {
namespace {

TEST_CASE("a damaged trace is read as far as it makes sense") {
  Tracing tracing({"--", target("traced"), "table_of_lanes"});
  Random random(1);
  concolic::SeenHashes seen;
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    concolic::Trace trace;
    trace.request.input.resize(64);
    tracing.trace(trace.request.input);
    auto& pools = const_cast<trace::Pools&>(tracing.pools());
    const auto scribble = [&](auto& items, std::size_t size) {
      reinterpret_cast<std::uint8_t*>(items.data())[random.next() % size] =
          static_cast<std::uint8_t>(random.next() >> random.next() % 64);
    };
    scribble(pools.nodes.items, count_records(pools) * sizeof(trace::Node));
    if (round % 4 == 0) scribble(pools.queries.items, count_queries(pools) * sizeof(trace::Query));
    if (round % 4 == 1) scribble(pools.tables.items, offsetof(trace::Table, values));
    if (round % 8 == 2) scribble(pools.vectors.items, count_vectors(pools) * sizeof(trace::Vector));
    if (round % 8 == 3)
      scribble(pools.sources.items, pools.sources.size * sizeof(trace::VectorSource));
    if (round % 8 == 6) scribble(pools.recipes.items, pools.recipes.size * sizeof(trace::Recipe));
    if (round % 8 == 7) scribble(pools.steps.items, pools.steps.size * sizeof(trace::Node));
    if (round % 100 == 2) pools.nodes.size = pools.queries.size = pools.tables.size = ~0U;

    trace.pools = &pools;
    trace.admitted.assign(count_queries(pools), true);
    concolic::TraceWalk walk(trace, seen);
    while (const auto goal = walk.next([] { return false; })) {
      for (const std::uint32_t byte : walk.path().bytes_of(goal->expression)) CHECK(byte < 64);
    }
    refused += walk.failure().empty() ? 0 : 1;
  }
  CHECK(refused > 100);
  CHECK(refused < 900);
}

}  // namespace
}  // namespace braid::test
