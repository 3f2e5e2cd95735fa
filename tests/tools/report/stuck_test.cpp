#include <algorithm>

#include <doctest/doctest.h>

#include <braid/framework/store/saved_state.hpp>
#include <braid/stages/frontier.hpp>

#include "report/stuck/attempts.hpp"
#include "report/stuck/perturbation.hpp"
#include "tools/report/campaign.hpp"

namespace braid::report {
namespace {

using namespace test;
using operands::Effect;

// Of the page that is open. Returns what it says of the first branch.
std::string check_that_the_hash_leads() {
  const Words bytes = browser().texts(".bytes");
  REQUIRE(!bytes.empty());
  CHECK(bytes[0] == "bytes 8–23");
  return browser().texts("details").at(0);
}

std::string leader_in(const std::string& name, const Words& arguments = {"@@"}, int execs = 1) {
  CAPTURE(name);
  const Campaign campaign;
  campaign.fuzz(Words{report_target("hashed_" + name)} + arguments, execs);
  campaign.report();
  return check_that_the_hash_leads();
}

TEST_CASE("an unsolvable hash check leads the stuck branches, with all that is known of it") {
  const std::string leader = leader_in("symbols", {"@@"}, 1500);
  for (const char* part : {"in main at hashed.c:", "with 0xb26fc8157ae3419d, 64 bits", " taken",
                           "grey-concolic ×", "calling unlock", "default/queue/id:0000"}) {
    CHECK_MESSAGE(contains(leader, part), part, " is not in ", leader);
  }
  // The checks of malloc and of the environment hide more code, and get no card.
  CHECK(browser().texts(".branch").size() == 1);
  CHECK(browser().texts("#section-2 tbody tr").size() >= 3);
}

TEST_CASE("the hash leads in every shape") {
  for (const std::string level : {"_O0", "_O2"}) {
    for (const char* shape : {"inlined", "helper", "crash_only"}) {
      CHECK(contains(leader_in(shape + level, {"@@"}, 200), "0xb26fc8157ae3419d"));
    }
    for (const char* shape : {"digest", "digest_helper"}) {
      CHECK(contains(leader_in(shape + level, {"@@"}, 200), "with 9d41e37a15c86fb2, by memcmp"));
    }
    for (const char* shape : {"byte_loop", "constant_time"}) leader_in(shape + level, {"@@"}, 200);
  }
  leader_in("helper_O2", {}, 200);
  leader_in("static", {"@@"}, 200);
}

TEST_CASE("the hash leads though a large library computes it") { leader_in("by_library"); }

TEST_CASE("the hash leads on every CPU") {
  for (const std::string cpu : {"_i386", "_thumb", "_arm", "_aarch64", "_mips", "_mips16"}) {
    for (const char* shape : {"inlined", "helper", "digest"}) leader_in(shape + cpu, {"@@"}, 200);
  }
}

TEST_CASE("the hash leads whichever fuzzer ran") {
  const Words target = {report_target("hashed_inlined_O2"), "@@"};
  for (const Words& fuzzer :
       {Words{"eclipser", "--execs", "500"}, {"fuzzolic", "--solver", "fuzzy", "--single-path"}}) {
    const Campaign campaign;
    campaign.run(fuzzer, target);
    CHECK(contains(campaign.report(), fuzzer[0]));
    check_that_the_hash_leads();
  }
  const Campaign native;
  native.run({"braid", "fuzz", "--execs", "500"}, {report_target("hashed_afl"), "@@"});
  native.report();
  CHECK(contains(check_that_the_hash_leads(), "in main"));
}

TEST_CASE("perturbation finds each byte that matters, and says when it was cut short") {
  const Bytes input(5000, 'a');
  int runs_left = 1000;
  const Experiment experiment = [&](const Bytes& changed) -> std::optional<Effect> {
    if (--runs_left < 0) return std::nullopt;
    if (changed[0] != 'a') return Effect::not_reached;
    const bool same = changed[1] == 'a' && (changed[4000] & 0x40) != 0 && changed.size() == 5000;
    return same ? Effect::none : Effect::changed;
  };
  const Dependence found = perturb(input, experiment);
  CHECK(found.bytes == std::vector<std::size_t>{1, 4000});
  CHECK(found.on_length);
  CHECK(!found.approximate);

  runs_left = 12;
  const Dependence rough = perturb(input, experiment);
  CHECK(rough.approximate);
  CHECK(std::ranges::count(rough.bytes, 4000) == 1);
}

TEST_CASE("attempts are read from what a Frontier saves") {
  std::tuple<Frontier> frontier;
  Random random(1);
  for (int time = 0; time < 5; ++time) {
    std::ignore = std::get<0>(frontier).admit({7, 99}, {"eager", 2}, random);
  }
  framework::SavedState state;
  state.put(framework::SavedState::campaign, frontier);
  const TempDir folder;
  folder.write("state", text_of(state.encode()));

  Instance instance{folder.path(), "default"};
  instance.counters = {{"eager", "execs", 1}, {"idle", "execs", 1}};
  const Attempts attempts({instance});
  CHECK(attempts.at({7}, {99}) == std::vector<Attempt>{{"eager", 5}});
  CHECK(attempts.at({7}, {}) == std::vector<Attempt>{{"eager", 1}});
  CHECK(attempts.at({8}, {99}).empty());
}

}  // namespace
}  // namespace braid::report
