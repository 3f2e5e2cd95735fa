// Harnesses that are linked with libbraid_fuzzer.a, from the outside.
#include <csignal>

#include <doctest/doctest.h>

#include "executors/native/native_campaign.hpp"

namespace braid::test {
namespace {

struct Linked : NativeCampaign {
  [[nodiscard]] Words command(const std::string& harness, const Words& words) const {
    return Words{target(harness), "--no-affinity", "--seed", "1", "-o", results} + words;
  }

  // Starts afresh, and returns what it said.
  std::string fuzz(const std::string& harness, const Words& words, int status = 0) const {
    std::filesystem::remove_all(results);
    const Finished result = run_command(command(harness, words));
    REQUIRE_MESSAGE(result.status == status, result.err);
    return result.err;
  }

  std::string zeros = dir.write("zeros", std::string(64, '\0'));
};

TEST_CASE_FIXTURE(Linked, "in process: comparisons of every kind are solved") {
  for (const std::string harness : {"locks_clang", "locks_asan", "locks_gcc"}) {
    CAPTURE(harness);
    fuzz(harness, {"-i", zeros, "--execs", "500000", "--until-crash"}, 77);
    const auto crashes = files_in(results + "/crashes");
    REQUIRE(crashes.size() == 1);
    CHECK(run_command({target(harness), zeros, crashes.front()}).status == 77);
  }
}

TEST_CASE_FIXTURE(Linked, "in process: every bad ending is saved, and the campaign goes on") {
  for (const std::string harness : {"behaviours_clang", "behaviours_asan"}) {
    CAPTURE(harness);
    fuzz(harness,
         {"-i", seeds({"fine"}), "--execs", "1000", "--memory", "16", "--timeout", "100", "--env",
          "HANGS=1", "--disable", "harvest-tokens,grey-concolic", "--fail-on-findings"},
         3);
    const Orders crashes = orders_in("crashes");
    for (const std::string order : {"segv", "abrt", "exit", "quit", "kill", "deep"}) {
      CHECK_MESSAGE(crashes.contains(order), order);
    }
    CHECK(orders_in("oom").contains("grow"));
    CHECK_FALSE(crashes.contains("grow"));
    CHECK(crashes.contains("over") == (harness == "behaviours_asan"));
    CHECK(crashes.contains("past") == (harness == "behaviours_asan"));
    CHECK(orders_in("hangs").contains("spin"));
    CHECK(orders_in("hangs").contains("wait"));
    CHECK(orders_in("flaky").contains("fire"));
    CHECK_FALSE(orders_in("queue").contains("skip"));
    CHECK(stats()["execs"] == 1000);
  }
}

TEST_CASE_FIXTURE(Linked, "in process: MemorySanitizer reports the harness, and not the fuzzer") {
  fuzz("behaviours_msan", {"-i", seeds({"fine", "junk", "good"}), "--execs", "3"}, 1);
  CHECK((orders_in("crashes") == Orders{"junk"}));
  CHECK((orders_in("queue") == Orders{"fine", "good"}));
  CHECK(run_command({target("behaviours_msan"), zeros}).status == 0);
}

TEST_CASE_FIXTURE(Linked, "in process: each _exit, and each crash of a child, is its own finding") {
  // Not as seeds, each of which would be saved.
  int number = 0;
  for (const char* input : {"quit", "bye!", "quit again", "kid1", "kid2", "kid3", "kid1 again"}) {
    dir.write("sync/peer/queue/id:00000" + std::to_string(number++), input);
  }
  for (const std::string harness : {"behaviours_clang", "behaviours_asan"}) {
    CAPTURE(harness);
    std::filesystem::remove_all(dir / "sync/default");
    fuzz(harness,
         {"-i", seeds({"fine"}), "--sync", dir / "sync", "--env", "PAIRS=1", "--execs", "9"}, 77);
    CHECK((orders_in("crashes") == Orders{"quit", "bye!", "kid1", "kid2"}));
    const auto files = files_in(results + "/crashes");
    CHECK(contains(files.front().native(), "kind:exit-status"));
    CHECK(contains(files.back().native(), "sig:11,in:child"));
  }
}

TEST_CASE_FIXTURE(Linked, "in process: a leak is found after many runs that only fill a cache") {
  for (int count = 0; count < 120; ++count)
    dir.write("many/" + std::to_string(count), "keep" + std::to_string(count));
  dir.write("many/last", "leak");
  fuzz("behaviours_asan", {"-i", dir / "many", "--env", "LEAKS=1", "--execs", "1"}, 77);
  CHECK((orders_in("crashes") == Orders{"leak"}));
  CHECK(contents_in("flaky").empty());
}

TEST_CASE_FIXTURE(Linked, "in process: a file is replayed with the harness's own arguments") {
  const Finished result =
      run_command({"env", "AT_START=fail", target("behaviours_clang"), zeros, "--", "-x"});
  CHECK(contains(result.err, "no licence for -x"));
}

TEST_CASE_FIXTURE(Linked, "in process: --seed with --execs gives the same corpus twice") {
  const Words words = {"-i", zeros, "--execs", "100000"};
  fuzz("locks_clang", words, 77);
  const Words queue = contents_in("queue");
  fuzz("locks_clang", words, 77);
  CHECK(queue.size() > 5);
  CHECK((contents_in("queue") == queue));
}

TEST_CASE_FIXTURE(Linked, "in process: state lasts from run to run, unless the mode is fork") {
  const Words words = {"-i", seeds({"arm!", "fire"}), "--execs", "2"};
  fuzz("behaviours_clang", words);
  CHECK((orders_in("flaky") == Orders{"fire"}));
  fuzz("behaviours_clang", words + Words{"--executor-mode", "fork"});
  CHECK(orders_in("flaky").empty());
}

TEST_CASE_FIXTURE(Linked, "in process: a leak is not blamed on the run that meets the limit") {
  fuzz("behaviours_clang", {"--env", "LEAK=1", "--memory", "16", "--execs", "300", "--disable",
                            "input-to-state,grey-concolic"});
  CHECK(contents_in("crashes").empty());
  CHECK(contents_in("flaky").empty());
}

TEST_CASE_FIXTURE(Linked, "in process: a thread that the harness starts is there in every worker") {
  const std::string said =
      fuzz("behaviours_clang",
           {"-i", seeds({"fine", "abrt", "good"}), "--env", "AT_START=thread", "--execs", "3"}, 77);
  CHECK(contains(said, "starting from 2 seeds"));
}

TEST_CASE_FIXTURE(Linked, "in process: a supervisor that is killed is started again") {
  const std::string said = fuzz("behaviours_clang", {"-i", seeds({"boss", "fine"}), "--execs", "2",
                                                     "--env", "ONCE=" + dir.write("once", "")});
  CHECK(contains(said, "has been started again"));
  CHECK(contains(said, "starting from 2 seeds"));
}

TEST_CASE_FIXTURE(Linked, "in process: a harness that is no use is refused, with its own words") {
  CHECK(contains(fuzz("locks_bare", {}, 2), "-fsanitize=fuzzer-no-link"));
  const std::string early = fuzz("behaviours_clang", {"--env", "AT_START=fail", "--", "you"}, 2);
  CHECK(contains(early, "exited with status 4 before its first input"));
  CHECK(contains(early, "no licence for you"));
  CHECK(contains(fuzz("locks_clang", {"stray"}, 2), "'stray'"));
}

TEST_CASE_FIXTURE(Linked, "in process: libFuzzer's flags work, and the idle ones are named") {
  const Finished result = run_command({target("locks_clang"), "-runs=2000", seeds({"fine"}),
                                       "-max_len=9", "-use_value_profile=1", "-o", results});
  REQUIRE_MESSAGE(result.status == 0, result.err);
  CHECK(contains(result.err, "ignored -use_value_profile"));
  CHECK(stats()["execs"] == 2000);
  CHECK((contents_in("queue") == Words{"fine"}));
}

TEST_CASE_FIXTURE(Linked, "in process: nothing outlives a fuzzer that is stopped or killed") {
  for (const int signal : {SIGINT, SIGKILL}) {
    Command fuzzer(command("behaviours_clang",
                           {"-i", seeds({"wait"}), "--timeout", "100000", "--env", "HANGS=1"}));
    REQUIRE(eventually([&] { return processes_with(results).size() == 3; }));
    kill(fuzzer.pid(), signal);
    // It is an error to have fuzzed nothing.
    CHECK(fuzzer.wait().status == (signal == SIGINT ? 1 : -SIGKILL));
    CHECK(eventually([&] { return processes_with(results).empty(); }));
  }
}

}  // namespace
}  // namespace braid::test
