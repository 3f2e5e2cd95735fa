#include <algorithm>

#include <doctest/doctest.h>

#include <braid/stages/concolic/branch_filter.hpp>
#include <braid/stages/concolic/trace_walk.hpp>
#include <braid/stages/detail/concolic/trace_queue.hpp>

#include "support/tracing.hpp"

namespace braid::test {
namespace {

using concolic::Depth;

std::ptrdiff_t admitted(concolic::BranchFilter& filter, const trace::Pools& pools) {
  return std::ranges::count(filter.admit(pools), true);
}

TEST_CASE("the filter admits a loop's branch once for each bucket, and remembers across a resume") {
  Tracing tracing({"--", target("traced"), "long_scan", "@@"});
  tracing.trace(Bytes(200));
  REQUIRE(tracing.branches() == 201);
  concolic::BranchFilter filter;
  // The first round, eight buckets for those that follow another, and the branch after the loop.
  CHECK(admitted(filter, tracing.pools()) == 10);

  concolic::BranchFilter resumed;
  REQUIRE(Archive::load(Archive::save(filter), resumed));
  CHECK(admitted(resumed, tracing.pools()) == 0);
}

TEST_CASE("as published, the filter admits a branch once after each set of earlier ones") {
  Tracing tracing({"--", target("traced"), "long_scan", "@@"});
  tracing.trace(Bytes(200));
  concolic::BranchFilter filter;
  const auto admitted_from = [&](std::uint32_t first) {
    concolic::BranchFilter::Position position;
    int count = 0;
    for (std::uint32_t index = first; index < count_queries(tracing.pools()); ++index) {
      count += filter.admit_as_published(read_query(tracing.pools(), index), position) ? 1 : 0;
    }
    return count;
  };
  CHECK(admitted_from(0) == 3);  // The first round, all later ones, and the branch after the loop.
  CHECK(admitted_from(0) == 0);
  CHECK(admitted_from(200) == 1);  // That last branch, without the loop before it.
}

TEST_CASE("the filter admits a branch again in another calling context") {
  Tracing tracing({"--", target("traced"), "raises", "@@"});
  tracing.trace(Bytes(64));
  concolic::BranchFilter filter;
  CHECK(admitted(filter, tracing.pools()) == 1);
  CHECK(admitted(filter, tracing.pools()) == 0);
  ++const_cast<trace::Pools&>(tracing.pools()).queries.items[0].context;
  CHECK(admitted(filter, tracing.pools()) == 1);
}

TEST_CASE("a walk has the same goals whether its trace is whole or grows a query at a time") {
  Tracing tracing({"--", target("traced"), "long_scan", "@@"});
  tracing.trace(Bytes(200));
  const std::vector<bool> all = concolic::BranchFilter().admit(tracing.pools());
  const auto goals = [&](std::size_t step) {
    concolic::Trace trace{{Bytes(200)}, &tracing.pools()};
    concolic::SeenHashes seen;
    concolic::TraceWalk walk(trace, seen);
    std::vector<std::pair<std::uint64_t, Work>> found;
    for (std::size_t index = 0; index < all.size();) {
      trace.admitted.push_back(all[index++]);
      if (index % step != 0) continue;
      while (const auto goal = walk.next([] { return false; })) {
        found.emplace_back(goal->expression.digest(), walk.cost());
      }
    }
    return found;
  };
  CHECK(goals(1).size() == 10);
  CHECK(goals(1) == goals(all.size()));
}

TEST_CASE("a walk ends where reading the trace has cost its limit") {
  Tracing tracing({"--", target("traced"), "long_scan", "@@"});
  tracing.trace(Bytes(200));
  const concolic::Trace trace{{Bytes(200)}, &tracing.pools(), std::vector(201, true)};
  const auto goals_within = [&](Work limit) {
    concolic::SeenHashes seen;
    concolic::TraceWalk walk(trace, seen, limit);
    int count = 0;
    while (walk.next([] { return false; })) ++count;
    return count;
  };
  CHECK(goals_within(unlimited_work) == 201);
  CHECK(goals_within(5000) > 0);
  CHECK(goals_within(5000) < 100);
}

TEST_CASE("fread's test of its first byte for EOF is a query, but no goal") {
  for (const std::string name : {"magic32", "str_strcmp"}) {
    CAPTURE(name);
    Tracing tracing(Words{"--"} + challenge(name).command);
    tracing.trace(Bytes(64));
    REQUIRE(count_queries(tracing.pools()) == 2);
    const concolic::Trace trace{{Bytes(64)}, &tracing.pools(), {true, true}};
    concolic::SeenHashes seen;
    concolic::TraceWalk walk(trace, seen);
    CHECK(walk.next([] { return false; }).value().index == 1);
  }
}

TEST_CASE("queued inputs come back as they were, the shallowest first") {
  const Bytes entry = {1, 2, 3};
  concolic::TraceQueue queue;
  queue.push(entry, {{1, 9}, Depth::new_paths, true});
  queue.push(entry, {{1, 2, 3, 0, 5}, Depth::new_branches});
  const auto first = queue.pop(entry);
  const auto second = queue.pop(entry);
  CHECK(first->input == Bytes{1, 2, 3, 0, 5});
  CHECK(first->depth == Depth::new_conditions);
  CHECK(second->input == Bytes{1, 9});
  CHECK(second->optimistic);
  CHECK_FALSE(queue.pop(entry));
}

}  // namespace
}  // namespace braid::test
