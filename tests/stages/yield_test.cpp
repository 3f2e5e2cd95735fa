#include <doctest/doctest.h>

#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/queue_scheduler.hpp>
#include <braid/stages/by_yield.hpp>
#include <braid/stages/yield_shares.hpp>

#include "support/model_campaign.hpp"

namespace braid::test {
namespace {

using doctest::Approx;

// Ends a round in which each strategy made as many runs.
void play_round(YieldShares& yields, const std::vector<std::uint64_t>& paths) {
  for (std::size_t strategy = 0; strategy < paths.size(); ++strategy) {
    yields.record(strategy, YieldShares::execs_per_round / paths.size(), paths[strategy]);
  }
}

TEST_CASE("shares follow efficiency, between a tenth and nine tenths, over ten rounds") {
  YieldShares yields(2);
  CHECK(yields.shares()[0] == 0.5);
  play_round(yields, {300, 100});
  CHECK(yields.shares()[0] == Approx(0.75).epsilon(0.01));
  play_round(yields, {2000, 0});
  for (int round = 0; round < 9; ++round) play_round(yields, {0, 0});
  CHECK(yields.shares()[0] == Approx(0.9));
  CHECK(yields.shares()[1] == Approx(0.1));
  play_round(yields, {0, 0});
  CHECK(yields.shares()[0] == Approx(0.5));
}

TEST_CASE("with more strategies, each keeps its tenth") {
  YieldShares yields(4);
  play_round(yields, {0, 600, 200, 0});
  CHECK(yields.shares()[0] == Approx(0.1));
  CHECK(yields.shares()[1] == Approx(0.6).epsilon(0.01));
  CHECK(yields.shares()[2] == Approx(0.2).epsilon(0.01));
}

// Runs one input, for its budget or a fixed number of times.
struct Repeat {
  static constexpr std::string_view name = "repeat";

  void run(auto& context) const {
    for (auto left = fixed_runs.value_or(context.budget()); left > 0; --left)
      context.submit({input});
  }

  std::uint8_t input = 0;
  std::optional<std::uint64_t> fixed_runs{};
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
  CHECK(first_share({1}, {0}) == Approx(0.9).epsilon(0.02));
}

TEST_CASE_FIXTURE(Split, "ByYield makes a stage pay back what it overdraws") {
  CHECK(first_share({0, 1000}, {1}) == Approx(0.1).epsilon(0.02));
}

TEST_CASE_FIXTURE(Split, "ByYield passes on what a stage leaves") {
  CHECK(first_share({1, 5}, {0}) == Approx(0.05).epsilon(0.001));
}

TEST_CASE_FIXTURE(Split, "ByYield leaves out a stage that is switched off") {
  CHECK(first_share({0}, {1}, {"--disable", "repeat-2"}) == Approx(1).epsilon(0.001));
}

}  // namespace
}  // namespace braid::test
