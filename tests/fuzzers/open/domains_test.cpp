// The domains of coverage that --coverage chooses, and the schedules that -p does.
#include <set>

#include "open_campaign.hpp"

namespace braid::test {
namespace {

struct Domains : OpenCampaign {
  // How many of the inputs `braid cmin` takes to be different.
  std::size_t distinct(const std::string& cpu, const Words& inputs, const std::string& domains) {
    const TempDir work;
    for (const std::string& input : inputs) work.write("in/" + input, input);
    const Finished cmin =
        run_command({program("braid"), "cmin", "--coverage", domains, "-i", work / "in", "-o",
                     work / "out", "--", target("open/" + cpu + "/hidden"), "@@"});
    REQUIRE_MESSAGE(cmin.status == 0, cmin.err);
    return files_in(work / "out").size();
  }
};

TEST_CASE_FIXTURE(Domains, "each domain tells apart runs that take the same edges") {
  for (const std::string& cpu : all_cpus) {
    for (const auto& [domain, inputs] : {std::pair<std::string, Words>{"context", {"c01", "c10"}},
                                         {"ngram", {"n01", "n10"}},
                                         {"values", {"vaa", "vza"}}}) {
      CAPTURE(cpu);
      CAPTURE(domain);
      CHECK(distinct(cpu, inputs, "edges") == 1);
      CHECK(distinct(cpu, inputs, "edges," + domain) == 2);
    }
  }
}

TEST_CASE_FIXTURE(Domains, "a campaign keeps more with more domains, stably, and resumes") {
  const Words rest = {"-i", dir.write("seed", "c00"),     "--execs", "5000",
                      "--", target("open/x86_64/hidden"), "@@"};
  fuzz(rest);
  const std::size_t by_edges = saved("queue").size();
  fuzz(Words{"--coverage", "edges,context,ngram,values"} + rest);
  const std::size_t by_all = saved("queue").size();
  CHECK(by_all > by_edges + 4);
  CHECK(contains(contents_of(results() / "fuzzer_stats"), "100.00%"));

  resume(Words{"--coverage", "edges,context,ngram,values"} + rest);
  CHECK(saved("queue").size() >= by_all);
  CHECK(attempt(Words{"--coverage", "paths"} + rest).status == 2);
  CHECK(said("context"));
}

TEST_CASE_FIXTURE(Domains, "each power schedule solves a word, and they spend differently") {
  const Words practice = {program("examples/practice"), "letters", "@@"};
  std::set<std::string> spent;
  for (const std::string schedule : {"fast", "coe", "lin", "quad", "explore", "exploit"}) {
    CAPTURE(schedule);
    fuzz(Words{"-p", schedule, "--until-crash", "--execs", "300000", "--"} + practice);
    CHECK_FALSE(said("ignored"));
    CHECK(has_aborted(practice));
    spent.insert(stats()["execs"].dump());
  }
  CHECK(spent.size() > 1);
  CHECK(attempt(Words{"--scheduler", "best", "--"} + practice).status == 2);
  CHECK(said("quad"));
}

}  // namespace
}  // namespace braid::test
