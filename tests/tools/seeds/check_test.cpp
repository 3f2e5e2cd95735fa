// `braid check`, and the advice that it shares with a campaign.
#include "seeded.hpp"

namespace braid::test {
namespace {

struct Check : Seeded {
  Words check = {"check", "--no-affinity", "--time", "0", "-i", "seeds"};
};

TEST_CASE_FIXTURE(Check, "check says where the snapshot is, what the input reaches and who works") {
  seed("lc");
  const nlohmann::json found = json_of(check + Words{"--json"} + waiter);
  CHECK(found["seeds"][1]["outcome"] == "crash");
  CHECK(found["snapshot"]["early"] == false);
  CHECK(found["snapshot"]["restored_in_place"] == 1);
  CHECK(found["stability"] == 100);
  CHECK(found["fixed_work"] < 0.01);
  const nlohmann::json& first = found["modules"][0];
  CHECK(first["name"] == "waiter");
  CHECK(first["input_edges"] > 0);
  CHECK(first["input_edges"] < first["edges"]);
  CHECK(first["work"] > 0.9);
  CHECK(contains(braid(check + waiter).out, "at the first use of the input"));
}

TEST_CASE_FIXTURE(Check, "check advises on an early snapshot and on forks") {
  seed("e");
  const std::string text =
      braid(check + Words{"--env", "LOCK_FILE=1", "--executor-mode", "fork"} + waiter).out;
  CHECK(contains(text, "before the input is used"));
  CHECK(contains(text, "drop --executor-mode fork"));
}

TEST_CASE_FIXTURE(Check, "check takes a viewer and a fork server, as a campaign does") {
  seed(".");
  CHECK(json_of(check + Words{"--json"} + viewer)["idle_is_exit"] == true);
  CHECK(contains(braid(check + Words{"--", target("waiter_afl"), "@@"}).out, "fork server"));
}

TEST_CASE_FIXTURE(Check, "check fails on a target that is not ready") {
  seed("c");
  const Finished crashing = attempt(check + waiter);
  CHECK(crashing.status == 2);
  CHECK(contains(crashing.err, "no seed is usable"));
  CHECK(contains(attempt(check + Words{"--", "true"}).err, "never read its input"));
}

TEST_CASE_FIXTURE(Check, "a slow campaign gives advice by itself") {
  seed("L");
  const Command campaign(Words{program("braid"), "fuzz", "--no-affinity", "-i", "seeds", "-o",
                               "out", "--executor-mode", "fork", "--", "sh", "-c",
                               "read line < @@; exec " + target("waiter") + " seeds/0"},
                         dir.path());
  CHECK(
      eventually([&] { return contains(campaign.err_so_far(), "advice: every run gets a new"); }));
}

}  // namespace
}  // namespace braid::test
