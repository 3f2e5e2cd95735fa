#include <braid/stages/frontier.hpp>

#include <doctest/doctest.h>

#include <braid/stages/detail/frontier_queue.hpp>
#include <braid/stages/detail/known_fields.hpp>

namespace braid::test {
namespace {

Comparison equal(CodeLocation site, std::uint64_t left, std::uint64_t right) {
  return {site, left, right, 4, Relation::equality, left == right};
}

int attempts(Frontier& frontier, Goal goal, Backoff backoff, int sightings) {
  Random random(1);
  int admitted = 0;
  while (sightings-- > 0) admitted += frontier.admit(goal, backoff, random) ? 1 : 0;
  return admitted;
}

TEST_CASE("a branch is open until entries have gone both ways") {
  Frontier frontier;
  frontier.survey(0, std::vector{equal(1, 0, 7), equal(2, 0, 7), equal(2, 1, 7)});
  CHECK(frontier.is_open(1));
  CHECK(frontier.open_branches_of(0).size() == 2);
  frontier.survey(1, std::vector{equal(1, 7, 7)});
  CHECK(frontier.is_closed(1));
  CHECK(frontier.is_open(2));
  CHECK(frontier.open_branches_of(0).size() == 1);
  CHECK(frontier.open_branches_of(1).empty());
  CHECK_FALSE((frontier.is_open(3) || frontier.is_closed(3)));
}

TEST_CASE("the first entry in which a branch's operands differ is sent there, however late") {
  Frontier frontier;
  constexpr EntryId late = 20;
  for (EntryId entry = 0; entry < late; ++entry)
    frontier.survey(entry, std::vector{equal(1, 0, 7)});
  CHECK(frontier.open_branches_of(late - 1).empty());
  frontier.survey(late, std::vector{equal(1, 1000, 7)});
  frontier.survey(late + 1, std::vector{equal(1, 2000, 7)});
  CHECK(frontier.open_branches_of(late).size() == 1);
  CHECK(frontier.open_branches_of(late + 1).empty());
}

TEST_CASE("a goal is admitted at first, then rarely, and a site's goals are bounded too") {
  Frontier frontier;
  CHECK(attempts(frontier, {1, 7}, {"one", 4}, 4) == 4);
  const int repeats = attempts(frontier, {1, 7}, {"one", 4}, 100'000);
  CHECK((repeats > 10 && repeats < 100));
  CHECK(attempts(frontier, {1, 7}, {"another", 4}, 4) == 4);

  Random random(1);
  int novelties = 0;
  for (std::uint64_t value = 0; value < 100'000; ++value) {
    novelties += frontier.admit({2, value}, {"one", 4}, random) ? 1 : 0;
  }
  CHECK((novelties > 256 && novelties < 3000));
}

TEST_CASE("a goal that has been met gets fewer attempts, but not the other words of its table") {
  Frontier frontier;
  frontier.survey(0, std::vector{equal(1, 7, 6), equal(1, 7, 7)});
  CHECK(attempts(frontier, {1, 6}, {"one", 64}, 64) == 64);
  CHECK(attempts(frontier, {1, 7}, {"one", 64}, 64) < 48);
}

TEST_CASE("a goal that has led to a crash gets few further attempts") {
  Frontier frontier;
  frontier.note_crash({1, 7});
  CHECK(attempts(frontier, {1, 6}, {"one", 64}, 64) == 64);
  CHECK(attempts(frontier, {1, 7}, {"one", 64}, 64) < 8);
}

TEST_CASE("what has been tried survives a resume") {
  Frontier frontier;
  attempts(frontier, {1, 7}, {"one", 4}, 10'000);
  Frontier resumed;
  REQUIRE(Archive::load(Archive::save(frontier), resumed));
  CHECK(attempts(resumed, {1, 7}, {"one", 4}, 4) == 0);
}

TEST_CASE("an entry that comes nearer to a branch is listed for it, however many came before") {
  Frontier frontier;
  for (EntryId entry = 0; entry < 10; ++entry)
    frontier.survey(entry, std::vector{equal(1, 0, 700)});
  frontier.survey(10, std::vector{equal(1, 699, 700)});
  CHECK(frontier.open_branches_of(9).empty());
  REQUIRE(frontier.open_branches_of(10).size() == 1);
  CHECK(frontier.is_nearest(10, frontier.open_branches_of(10).front()));
}

TEST_CASE("a frontier queue goes first where it has not been, and everywhere once before twice") {
  Frontier frontier;
  frontier.survey(0, std::vector{equal(1, 0, 7), equal(2, 0, 7)});
  frontier.survey(1, std::vector{equal(1, 0, 7), equal(2, 0, 7), equal(3, 0, 7)});
  frontier.survey(2, std::vector{equal(4, 0, 7)});
  frontier.survey(3, {});
  std::vector<EntryInfo> corpus(5);
  for (EntryId id = 0; id < corpus.size(); ++id) corpus[id] = {.id = id, .file = id};

  detail::FrontierQueue queue;
  REQUIRE(queue.next(corpus, frontier) == 1);
  queue.requeue(corpus[1], frontier);
  std::vector<EntryId> order;
  while (const auto entry = queue.next(corpus, frontier)) order.push_back(*entry);
  CHECK(order == std::vector<EntryId>{2, 0, 3, 1});  // The last entry has not been surveyed.
}

TEST_CASE("a frontier queue counts the entries that wait for their first visit") {
  Frontier frontier;
  const std::vector<EntryInfo> corpus = {{.id = 0, .file = 0}, {.id = 1}, {.id = 2, .file = 1}};
  detail::FrontierQueue queue;
  queue.requeue(corpus[queue.next(corpus, frontier).value()], frontier);
  CHECK(queue.unvisited() == 1);
  for (int visits = 0; visits < 2; ++visits) {
    REQUIRE(queue.next(corpus, frontier));
    CHECK(queue.unvisited() == 0);
  }
}

TEST_CASE("an entry that is surveyed late moves up in a frontier queue, and is visited once") {
  Frontier frontier;
  std::vector<EntryInfo> corpus(4);
  for (EntryId id = 0; id < corpus.size(); ++id) {
    corpus[id] = {.id = id, .file = id};
    frontier.survey(id, {});
  }
  detail::FrontierQueue queue;
  REQUIRE(queue.next(corpus, frontier) == 0);
  frontier.survey(0, std::vector{equal(1, 0, 7)});
  frontier.survey(3, std::vector{equal(2, 0, 7)});
  std::vector<EntryId> order;
  while (const auto entry = queue.next(corpus, frontier)) order.push_back(*entry);
  CHECK(order == std::vector<EntryId>{3, 1, 2});
}

TEST_CASE("havoc writes a learned field in its place, and leaves a shorter input alone") {
  KnownFields fields;
  CHECK(text_of(fields.learn(view_of("........"), view_of("...MAGIC"))) == "MAGIC");
  CHECK(fields.learn(view_of("................"), view_of("a..b..c..d..e...")).empty());

  Random random(1);
  int repeated = 0;
  for (int count = 0; count < 100; ++count) {
    Bytes input = bytes_of("0123456789");
    REQUIRE(fields.mutate({input, random, 100}));
    CHECK((text_of(input).starts_with("012") && text_of(input).ends_with("89")));
    repeated += text_of(input) == "012MAGIC89" ? 1 : 0;
  }
  CHECK((repeated > 30 && repeated < 70));
  Bytes shorter = bytes_of("0123456");
  CHECK_FALSE(fields.mutate({shorter, random, 100}));
}

}  // namespace
}  // namespace braid::test
