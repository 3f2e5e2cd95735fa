// The schedulers, and the set cover that they share.
#include <map>

#include <doctest/doctest.h>

#include <braid/framework/schedulers/power_scheduler.hpp>
#include <braid/framework/schedulers/priority_scheduler.hpp>
#include <braid/framework/schedulers/set_cover.hpp>

namespace braid::test {
namespace {

using Edges = std::vector<std::uint32_t>;

std::vector<EdgeHit> hits_of(const Edges& edges) {
  std::vector<EdgeHit> hits;
  hits.reserve(edges.size());
  for (const std::uint32_t edge : edges) hits.push_back({edge & 0xffffff, 1});
  return hits;
}

// Plays the framework's side.
template <class Part>
struct Driver {
  void add(const Edges& edges, EntryInfo entry = {.file = 0}) {
    entry.id = static_cast<EntryId>(corpus.size());
    corpus.push_back(entry);
    part.add(entry, hits_of(edges));
  }

  Turn next() {
    const Turn turn = part.next(corpus, random);
    ++corpus[turn.entry].turns;
    return turn;
  }

  Part part;
  std::vector<EntryInfo> corpus;
  Random random{1};
};

TEST_CASE_FIXTURE(Driver<SetCover>, "the cover drops entries that others make redundant") {
  add({1, 2});
  add({3, 4});
  add({1, 2, 3, 4, 5}, {.file = 0, .work = 1'000'000});
  add({6});
  CHECK(part.size() == 4);
  REQUIRE(part.stale());
  part.minimise();
  CHECK(part.size() == 2);
  CHECK(part.contains(2));
  CHECK(part.contains(3));
}

TEST_CASE_FIXTURE(Driver<SetCover>, "a cheaper entry takes over, unless it is transient") {
  add({1, 2}, {.file = 0, .size = 1000});
  add({1, 2}, {.file = 0, .size = 100});
  add({1, 2, 3}, {.size = 1});
  part.minimise();
  CHECK(part.size() == 1);
  CHECK(part.contains(1));
}

TEST_CASE_FIXTURE(Driver<PowerScheduler>, "a new favoured entry goes first") {
  for (int count = 0; count < 50; ++count) add({1});
  CHECK(next().entry == 0);
  add({1, 2});
  Status status;
  part.report(status);
  CHECK(status.pending_favoured == 1);
  CHECK(next().entry == 50);
  part.report(status);
  CHECK(status.pending_favoured == 0);
}

TEST_CASE_FIXTURE(Driver<PowerScheduler>, "rare edges draw the turns, but no entry starves") {
  add({1, 2});
  add({1, 3});
  add({1, 2});
  add({1, 2}, {});
  const auto common = hits_of({1, 2});
  for (int count = 0; count < 1'000'000; ++count) part.observe(common);
  for (int count = 0; count < 1000; ++count) next();
  CHECK(corpus[1].turns > 5 * corpus[0].turns);
  CHECK(corpus[2].turns > 20);
  CHECK(corpus[3].turns > 20);
}

TEST_CASE_FIXTURE(Driver<PowerScheduler>, "a slow entry gets few executions") {
  add({1}, {.file = 0, .work = 1000});
  add({2}, {.file = 0, .work = 1000});
  add({3}, {.file = 0, .work = 1'000'000});
  std::map<EntryId, std::uint64_t> budgets;
  for (int count = 0; count < 100; ++count) {
    const Turn turn = next();
    budgets[turn.entry] = turn.budget;
  }
  CHECK(budgets.at(2) > 0);
  CHECK(budgets.at(2) * 20 < budgets.at(0));
}

TEST_CASE_FIXTURE(Driver<PowerScheduler>, "a very slow entry gets no more work than a fast one") {
  add({1}, {.file = 0, .work = 1000});
  add({2}, {.file = 0, .work = 1000});
  add({3}, {.file = 0, .work = 10'000'000});
  std::map<EntryId, Work> spent;
  for (int count = 0; count < 20'000; ++count) {
    const Turn turn = next();
    spent[turn.entry] += turn.budget * corpus[turn.entry].cost();
  }
  CHECK(spent[2] > 0);
  CHECK(spent[2] < spent[0] + spent[1]);
}

TEST_CASE_FIXTURE(Driver<PowerScheduler>, "entries without coverage are scheduled all the same") {
  add({});
  CHECK(next().budget > 0);
}

struct Priority : Driver<PriorityScheduler> {
  // Every other turn comes from the minimised corpus instead.
  EntryId next_queued(bool more) {
    part.finish(next(), false);
    const Turn turn = next();
    part.finish(turn, more);
    return turn.entry;
  }
};

TEST_CASE_FIXTURE(Priority, "a new edge goes before a new path, for as long as it has work left") {
  add({1});
  add({1}, {});
  add({1});
  add({2});
  for (const EntryId expected : {0, 3, 0, 3}) CHECK(next_queued(true) == expected);
  for (const EntryId expected : {0, 3, 1, 2}) CHECK(next_queued(false) == expected);
}

TEST_CASE_FIXTURE(Priority, "an entry that the set cover drops loses its priority") {
  add({1});
  add({1, 2});
  for (const EntryId expected : {0, 1, 1, 1}) CHECK(next_queued(true) == expected);
  for (const EntryId expected : {1, 0}) CHECK(next_queued(false) == expected);
}

}  // namespace
}  // namespace braid::test
