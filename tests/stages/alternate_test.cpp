// Algorithm 2 of the Eclipser paper: its queue, and its shares of the executions.
#include <doctest/doctest.h>

#include <braid/framework/schedulers/alternating_scheduler.hpp>

namespace braid::test {
namespace {

using Strategy = ResourceSchedule::Strategy;

void play_round(ResourceSchedule& schedule, std::uint64_t concolic_paths,
                std::uint64_t random_paths) {
  REQUIRE(schedule.current() == Strategy::concolic);
  schedule.record(schedule.allowance(Strategy::concolic), concolic_paths);
  REQUIRE(schedule.current() == Strategy::random);
  schedule.record(schedule.allowance(Strategy::random), random_paths);
}

TEST_CASE("section IV-B: a round is shared by new paths per execution in the last ten") {
  ResourceSchedule schedule;
  CHECK(schedule.allowance(Strategy::concolic) == 2500);
  play_round(schedule, 30, 10);
  CHECK(schedule.allowance(Strategy::concolic) == 3750);
  CHECK(schedule.allowance(Strategy::random) == 1250);

  play_round(schedule, 0, 1250);
  for (int round = 0; round < 10; ++round) {
    CHECK(schedule.allowance(Strategy::concolic) == 500);
    play_round(schedule, 0, 0);
  }
  CHECK(schedule.allowance(Strategy::concolic) == 2500);
  play_round(schedule, 1, 0);
  CHECK(schedule.allowance(Strategy::concolic) == 4500);
}

// As much of a campaign as the scheduler sees. Edges 2n and 2n + 1 lead to node n.
struct AlternatingCampaign {
  struct Executor {
    static Edge edge(std::uint32_t index) { return {index, index / 2}; }
  };
  struct Features {
    static bool is_edge(std::uint32_t /*index*/) { return true; }
  };
  using Input = Bytes;

  void add(const std::vector<EdgeHit>& hits) {
    corpus.push_back({.id = static_cast<EntryId>(corpus.size()), .file = 0, .new_edges = 1});
    CampaignView view(*this);
    scheduler.add(corpus.back(), hits, view);
  }

  std::vector<EntryId> turns(std::size_t count, bool more = false) {
    std::vector<EntryId> entries;
    CampaignView view(*this);
    while (entries.size() < count) {
      const Turn turn = scheduler.next(corpus, random, view);
      scheduler.finish(turn, more);
      entries.push_back(turn.entry);
    }
    return entries;
  }

  struct {
    Executor executor;
  } fuzzer;
  Features features;
  std::tuple<ResourceSchedule> shared;
  AlternatingScheduler scheduler;
  std::vector<EntryInfo> corpus;
  Random random{1};
};

TEST_CASE("section IV-A: a seed is queued twice, and a new node goes before a new edge") {
  using Entries = std::vector<EntryId>;
  AlternatingCampaign campaign;
  campaign.add({{0, 1}});
  campaign.add({{1, 1}});
  campaign.add({{0, 1}, {2, 1}});
  CHECK(campaign.turns(6, true) == Entries{0, 0, 2, 2, 0, 0});
  CHECK(campaign.turns(6) == Entries{2, 2, 0, 0, 1, 1});
  // The queue is empty, and the set cover has no need of entry 0.
  CHECK(campaign.turns(4) == Entries{1, 2, 1, 2});
  CHECK(std::get<0>(campaign.shared).current() == Strategy::random);
}

}  // namespace
}  // namespace braid::test
