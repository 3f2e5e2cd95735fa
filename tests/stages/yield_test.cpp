#include <doctest/doctest.h>

#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/schedulers/queue_scheduler.hpp>
#include <braid/stages/by_yield.hpp>

#include "support/model_campaign.hpp"

namespace braid::test {
namespace {

using detail::YieldShares;
using doctest::Approx;

YieldShares shares_of(const std::vector<bool>& on_schedule) {
  YieldShares shares;
  for (const bool scheduled : on_schedule) shares.add(scheduled);
  return shares;
}

// Ends a round in which each strategy cost as much.
void play_round(YieldShares& shares, const std::vector<double>& yields) {
  for (std::size_t strategy = 0; strategy < yields.size(); ++strategy) {
    shares.record(strategy, YieldShares::shortest_round / yields.size(), yields[strategy]);
  }
}

TEST_CASE("weights follow efficiency over ten rounds, and none falls below the floor") {
  YieldShares shares = shares_of({true, true});
  CHECK(shares.weight(0) == shares.weight(1));
  play_round(shares, {3000, 1000});
  CHECK(shares.weight(0) / shares.weight(1) == Approx(3).epsilon(0.01));
  play_round(shares, {2000, 0});
  for (int round = 0; round < 9; ++round) play_round(shares, {0, 0});
  CHECK(shares.weight(0) == Approx(2).epsilon(0.01));
  CHECK(shares.weight(1) == YieldShares::smallest_weight);
  play_round(shares, {0, 0});
  CHECK(shares.weight(0) == Approx(shares.weight(1)));
}

TEST_CASE("on a plateau, solving that finds nothing loses its share until it finds again") {
  YieldShares shares = shares_of({true, false});
  for (int round = 0; round < 200; ++round) play_round(shares, {0, 0});
  CHECK(shares.weight(1) / shares.weight(0) < 0.15);
  for (int round = 0; round < 10; ++round) play_round(shares, {0, 1});
  CHECK(shares.weight(1) > shares.weight(0));
}

TEST_CASE("a strategy with little to do leaves the others' proportions alone") {
  YieldShares shares = shares_of({true, true, true});
  shares.record(0, 10, 1000);
  play_round(shares, {0, 6000, 2000});
  shares.record(0, 10, 0);
  CHECK(shares.weight(1) / shares.weight(2) == Approx(3).epsilon(0.01));
}

TEST_CASE("a strategy that chooses its entries takes nothing from the turn") {
  YieldShares shares = shares_of({true, true, false});
  shares.start_turn(1000);
  CHECK(shares.allowance(0) == 500);
  CHECK(shares.allowance(1) == 500);
  CHECK(shares.allowance(2) == 500);
}

TEST_CASE("a strategy that chooses its entries cannot hold up the scheduler") {
  YieldShares shares = shares_of({true, false});
  play_round(shares, {0, 5000});
  shares.start_turn(1000);
  const Work scheduled = shares.allowance(0);
  shares.start_turn(1000);
  CHECK(scheduled == 1000);
  CHECK(shares.allowance(1) == 4 * scheduled);
}

TEST_CASE("when the entry's own strategy overdraws, the others get as much more") {
  YieldShares shares = shares_of({true, false});
  shares.start_turn(1000);
  shares.record(0, 3000, 0);
  shares.start_turn(1000);
  CHECK(shares.allowance(0) == 1000);
  CHECK(shares.allowance(1) == 3000);
}

// Runs one input, for its budget or a fixed number of times.
struct Repeat {
  static constexpr std::string_view name = "repeat";

  void run(auto& context) const {
    for (auto left = fixed_runs.value_or(context.budget()); left > 0; --left) {
      context.submit({input});
      context.charge(charge);
    }
  }

  std::uint8_t input = 0;
  std::optional<std::uint64_t> fixed_runs{};
  Work charge = 0;
};

struct Split : ModelCampaign {
  // The share of the runs that the first stage gets. Each run of the input 1 is a new path.
  double first_share(Repeat first, Repeat second, const Words& flags = {}) {
    const auto target = [](ByteView input, Model& model) { model.ending.code = input[0]; };
    REQUIRE(fuzz_parts(flags + Words{"--execs", "200000"}, ModelExecutor{target},
                       Keep{ExitsWithOne{}}, Report{Crashed{}}, QueueScheduler{100},
                       ByYield{Stages{first}, second}) == 0);
    return static_cast<double>(effort_of("repeat").execs) / 200'000;
  }

  struct ExitsWithOne {
    static Interest judge(const Execution& run) {
      return run.code == 1 ? Interest::low : Interest::none;
    }
  };
};

TEST_CASE_FIXTURE(Split, "ByYield gives most to the stage that finds paths, however deep it is") {
  CHECK(first_share({1}, {0}) == Approx(0.93).epsilon(0.02));
}

TEST_CASE_FIXTURE(Split, "ByYield makes a stage pay back what it overdraws") {
  CHECK(first_share({0, 1000}, {1}) == Approx(0.07).epsilon(0.02));
}

TEST_CASE_FIXTURE(Split, "ByYield counts what a stage charges besides its runs") {
  CHECK(first_share({0, {}, 3 * cost_of_runs(1, 100)}, {0}) == Approx(0.2).epsilon(0.02));
}

TEST_CASE_FIXTURE(Split, "ByYield leaves out a stage that is switched off") {
  CHECK(first_share({0}, {1}, {"--disable", "repeat-2"}) == Approx(1).epsilon(0.001));
}

}  // namespace
}  // namespace braid::test
