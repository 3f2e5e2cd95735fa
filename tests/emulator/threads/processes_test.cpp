// The guest's processes take turns, and a snapshot may hold several. See family.c.
#include <doctest/doctest.h>

#include "support/harness.hpp"

namespace braid::test {
namespace {

const Words family_builds = {"x86_64", "i386", "arm", "aarch64", "mips"};
const Words repeatable_deeds = {"ids",         "signalling", "signal_descriptor", "groups",
                                "broken_pipe", "orphans",    "spawning",          "one_clock",
                                "spinning",    "dead_owner", "process_descriptor"};

Words family(const std::string& build, const std::string& shape) {
  return {target("threads/family_" + build), "@@", shape};
}
Words fuzzing(const Words& command) { return Words{"--timeout", "20000", "--"} + command; }

TEST_CASE("the deeds with children are right natively") {
  for (const std::string& deed : repeatable_deeds + Words{"record_lock", "signal_in_lock"}) {
    CAPTURE(deed);
    CHECK(native_ending(family("x86_64", "alone"), deed) == "exit 0");
  }
  CHECK(native_ending(family("x86_64", "pipe"), "hello") == "exit 5");
}

TEST_CASE("children work on each CPU, and repeat exactly") {
  for (const std::string& build : family_builds) {
    Harness harness(fuzzing(family(build, "alone")));
    for (const std::string& deed : repeatable_deeds) {
      INFO(build, " ", deed);
      CHECK(harness.ending(deed) == "exit 0");
      const auto edges = harness.edges();
      const Work work = harness.run(deed).work;
      CHECK(harness.run(deed).work == work);
      CHECK(harness.edges() == edges);
    }
    CAPTURE(build);
    CHECK(harness.ending("record_lock") == "exit 0");
    CHECK(harness.ending("signal_in_lock") == "exit 0");
  }
}

TEST_CASE(
    "children outlive the main process for long enough to crash, but cannot hold up the run") {
  Harness harness(fuzzing(family("x86_64", "alone")));
  CHECK(harness.ending("late_crash") == "crash 11");
  CHECK(harness.ending("left_polling") == "exit 0");
}

TEST_CASE("a run whose processes can only wait ends at once, and a child's deadlock is named") {
  Harness harness(fuzzing(family("x86_64", "alone")));
  for (const auto& [deed, stall] :
       {std::pair("idle", Stall::idle), {"deadlock", Stall::deadlock}}) {
    const Execution run = harness.run(deed);
    CHECK(run.outcome == Outcome::timeout);
    CHECK(run.stall == stall);
  }
}

void check_pipeline(Harness& harness) {
  for (int round = 0; round < 2; ++round) {
    CHECK(harness.ending("hello") == "exit 5");
    const auto edges = harness.edges();
    CHECK(harness.ending("writer") == "crash 11");
    CHECK(harness.ending("reader") == "crash 11");
    CHECK(harness.ending("parent") == "crash 6");
    CHECK(harness.ending("hello, world") == "exit 12");
    CHECK(harness.ending("hello") == "exit 5");
    CHECK(harness.edges() == edges);
  }
}

TEST_CASE("a pipeline is in the snapshot, and a crash in any of its processes is found") {
  for (const std::string& build : family_builds) {
    CAPTURE(build);
    Harness harness(fuzzing(family(build, "pipe")));
    check_pipeline(harness);
    CHECK(harness.executor.restored_share() == 1);
    CHECK_FALSE(harness.executor.profile().snapshot_is_early);
    CHECK(harness.executor.run_fresh(view_of("reader")).in_child);
    CHECK(harness.ending("hello") == "exit 5");
  }
  Harness forked(Words{"--executor-mode", "fork"} + fuzzing(family("x86_64", "pipe")));
  check_pipeline(forked);
}

TEST_CASE("processes that share a socket pair are part of the snapshot too") {
  Harness harness(fuzzing(family("x86_64", "sockets")));
  check_pipeline(harness);
  CHECK_FALSE(harness.executor.profile().snapshot_is_early);
}

TEST_CASE("processes that share a terminal are started anew in each run") {
  Harness harness(fuzzing(family("x86_64", "terminal")));
  check_pipeline(harness);
  CHECK(harness.executor.profile().snapshot_is_early);
}

TEST_CASE(
    "a file that is made before the input is used is in the snapshot, until a run removes it") {
  for (const std::string mode : {"auto", "fork"}) {
    CAPTURE(mode);
    Harness harness(Words{"--executor-mode", mode} + fuzzing(family("x86_64", "output")));
    for (const bool early : {false, true}) {
      CHECK(harness.ending("hello") == "exit 6");
      CHECK(harness.ending("map") == "exit 0");
      CHECK(harness.ending("map") == "exit 0");
      CHECK(harness.ending("hi") == "exit 3");
      CHECK(harness.executor.profile().snapshot_is_early == early);
      CHECK(harness.ending("remove") == "exit 7");
    }
  }
}

TEST_CASE(
    "such a file is put back after an append, keeps its date, and is left out if it is large") {
  Harness written(fuzzing(family("x86_64", "written")));
  for (int round = 0; round < 2; ++round) CHECK(written.ending("append") == "exit 7");
  CHECK(Harness(fuzzing(family("x86_64", "dated"))).ending("hello") == "exit 5");
  Harness large(fuzzing(family("x86_64", "large")));
  CHECK(large.ending("hello") == "exit 6");
  CHECK(large.executor.profile().snapshot_is_early);
}

TEST_CASE("a program that goes into the background is followed there") {
  Harness harness(fuzzing(family("x86_64", "daemon")));
  CHECK(harness.ending("hello") == "exit 5");
  CHECK(harness.ending("wrong") == "crash 11");
  CHECK(harness.ending("hi") == "exit 2");
  CHECK(harness.executor.restored_share() == 1);

  Harness late(fuzzing(family("x86_64", "late_daemon")));
  CHECK(late.ending("hello") == "exit 5");
  CHECK(late.run("wait").outcome == Outcome::timeout);
}

}  // namespace
}  // namespace braid::test
