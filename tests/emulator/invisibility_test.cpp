// The snapshot is invisible: on a campaign's corpus, in any order, restoring in place gives what a
// new worker gives, and what the program does natively.
#include <algorithm>
#include <random>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/marks.hpp"
#include "support/targets.hpp"

namespace braid::test {
namespace {

using nlohmann::json;

void check_invisible(const OrdinaryUser& user, const std::string& seeds, const Words& command) {
  // bsdtar would start a helper for some formats, if the machine had one, and race with it.
  const Words target = Words{"--env", "PATH=/nonexistent", "--"} + command;
  const Finished campaign = user.run(
      Words{"braid", "fuzz", "-i", seeds, "-o", "out", "--seed", "1", "--execs", "15000"} + target);
  REQUIRE_MESSAGE(campaign.status == 0, campaign.err);
  auto corpus = files_in(user.home() / "out/default/queue");
  REQUIRE(corpus.size() > 15);
  std::ranges::shuffle(corpus, std::mt19937(1));
  for (std::size_t index = 0; index < corpus.size(); ++index) {
    user.home().write("shuffled/" + std::to_string(index), contents_of(corpus[index]));
  }

  const auto replay = [&](const std::string& mode) {
    return json::parse(user.run(Words{"braid", "run", "-i", "shuffled", "--json", "--timeout",
                                      "20000", "--executor-mode", mode} +
                                target)
                           .out);
  };
  const json restored = replay("auto");
  const json forked = replay("fork");
  CHECK(restored["restored_in_place"] >= 0.95);
  CHECK(forked["restored_in_place"] == 0);
  for (std::size_t index = 0; index < corpus.size(); ++index) {
    const json& run = restored["inputs"][index];
    const std::string file = "shuffled/" + run["name"].get<std::string>();
    CHECK(run == forked["inputs"][index]);

    // Under the limit that the emulator sets too.
    const std::string input = contents_of(user.home() / file);
    CHECK(run["outcome"].get<std::string>().append(" ").append(run["code"].dump()) ==
          native_ending(Words{"prlimit", "--data=1100000000"} + command, input));
  }
}

TEST_CASE("the snapshot is invisible to real programs" * slow()) {
  for (const Benchmark& benchmark : benchmarks()) {
    CAPTURE(benchmark.name);
    const OrdinaryUser user;
    check_invisible(user, user.bring(benchmark.seeds), benchmark.command);
  }
}

TEST_CASE("the snapshot is invisible to a converter that refuses to overwrite its output") {
  const OrdinaryUser user;
  check_invisible(user, user.home().write("seed", "text 123\n"),
                  {user.bring(target("converter")), "@@", "converted"});
}

}  // namespace
}  // namespace braid::test
