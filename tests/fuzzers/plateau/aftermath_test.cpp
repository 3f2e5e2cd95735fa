// What follows from a bug is neither coverage nor another bug.
#include <nlohmann/json.hpp>

#include "campaign.hpp"

namespace braid::test {
namespace {

using nlohmann::json;

TEST_CASE_FIXTURE(Plateau, "a run that survives a smashed return does not join the queue") {
  const auto edges_after = [&](const std::string& way) {
    command = {target("plateau/aftermath"), way};
    start_afresh({"--execs", "20000"});
    return json::parse(contents_of(dir / "out/default/stats.json"))["edges"].get<int>();
  };
  CHECK(edges_after("smashed") < 30);
  CHECK(crashes().size() == 1);
  CHECK(edges_after("deliberate") > 100);
}

TEST_CASE_FIXTURE(Plateau, "crashes in the allocator are grouped by the write that caused them") {
  command = {target("plateau/aftermath"), "heap"};
  start_afresh({"--execs", "1"});
  int id = 0;
  // The second byte is the length of the overflow, which here stops short of the third block.
  for (const auto& [name, input] : {std::pair{"sig:06", "f\x10"},
                                    {"sig:06", "r\x10"},
                                    {"sig:06", "a\x10"},
                                    {"sig:06", "d\x10"},
                                    {"sig:06", "o\x10"},
                                    {"sig:11,check:heap", "-\x01"}}) {
    dir.write("out/default/crashes/id:00000" + std::to_string(id++) + ',' + name, input);
  }

  const Finished triage = run_command({program("braid"), "triage", "--json", dir / "out"});
  const json groups = json::parse(triage.out)["groups"];
  REQUIRE(groups.size() == 4);
  CHECK(groups[0]["count"] == 3);
  CHECK(groups[0]["caused_by"][0]["function"] == "overflows");
  CHECK(groups[0]["repeats_natively"] == true);
  CHECK(groups[0]["block"]["size"] == 16);
  for (const std::size_t other : {1U, 2U, 3U}) CHECK(groups[other]["caused_by"].is_null());
  CHECK(contains(run_command({program("braid"), "triage", dir / "out"}).out,
                 "caused by a heap overflow (write)"));
}

}  // namespace
}  // namespace braid::test
