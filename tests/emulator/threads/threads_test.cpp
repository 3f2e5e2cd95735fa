// The guest's threads, signals and time, which are the runtime's own. See deeds.c.
#include <sched.h>

#include <doctest/doctest.h>

#include "support/harness.hpp"

namespace braid::test {
namespace {

const Words builds = {"x86_64", "i386", "arm", "aarch64", "mips", "static", "time64"};
const Words restorable_deeds = {"early_thread",
                                "early_descriptors",
                                "early_triggers",
                                "early_locks",
                                "counting",
                                "condition",
                                "spinning",
                                "robust",
                                "robust_inheriting",
                                "cancelling",
                                "first_exits",
                                "long_write",
                                "to_thread",
                                "interrupted",
                                "queued",
                                "blocked_sigpipe",
                                "timers",
                                "cpu_timer",
                                "hinted_spinning",
                                "closed_while_read",
                                "description_lock",
                                "masked_by_handler",
                                "duplicated_timer",
                                "thread_clocks",
                                "old_threads"};
const Words deeds_that_fork = {"child_of_thread",   "long_message",   "named_pipe",
                               "signal_descriptor", "watched_folder", "writer_first",
                               "writer_unlinks",    "inherited_timer"};

Words command(const std::string& build) { return {target("threads/" + build), "@@"}; }
Words flags_for(const std::string& build) {
  return Words{"--timeout", "20000", "--"} + command(build);
}

TEST_CASE("the deeds are right natively") {
  for (const std::string& deed : restorable_deeds + deeds_that_fork) {
    CAPTURE(deed);
    CHECK(native_ending(command("x86_64"), deed) == "exit 0");
  }
}

TEST_CASE("threads, signals and timers work on each CPU, repeat exactly, and need no fork") {
  for (const std::string& build : builds) {
    Harness harness(flags_for(build));
    for (const std::string& deed : restorable_deeds) {
      INFO(build, " ", deed);
      CHECK(harness.ending(deed) == "exit 0");
      const auto edges = harness.edges();
      const Work work = harness.run(deed).work;
      CHECK(harness.ending("crash_in_thread") == "crash 11");
      CHECK(harness.run(deed).work == work);
      CHECK(harness.edges() == edges);
    }
    CAPTURE(build);
    CHECK(harness.executor.restored_share() == 1);
    for (const std::string& deed : deeds_that_fork + Words{"early_thread"}) {
      CAPTURE(deed);
      CHECK(harness.ending(deed) == "exit 0");
    }
  }
}

TEST_CASE("a new worker has the snapshot's threads and descriptors too") {
  Harness restored(flags_for("x86_64"));
  Harness forked(Words{"--executor-mode", "fork"} + flags_for("x86_64"));
  for (const std::string& deed : restorable_deeds) {
    CAPTURE(deed);
    CHECK(forked.ending(deed) == restored.ending(deed));
    CHECK(forked.edges() == restored.edges());
  }
}

TEST_CASE("a thread that says it is spinning does not use up its turn") {
  for (const std::string& build : builds) {
    if (build == "mips") continue;  // QEMU does not stop for its `pause`.
    CAPTURE(build);
    // Its 200 whole turns would be ten times this.
    CHECK(Harness(flags_for(build)).run("hinted_spinning").work < 10 * work_per_millisecond);
  }
}

TEST_CASE("a run that can only wait ends at once, as a hang, and no watchdog fires") {
  for (const std::string& build : builds) {
    CAPTURE(build);
    Harness harness(flags_for(build));
    for (const auto& [deed, stall] :
         {std::pair("idle", Stall::idle), {"deadlock", Stall::deadlock}}) {
      const Execution run = harness.run(deed);
      CHECK(run.outcome == Outcome::timeout);
      CHECK(run.stall == stall);
    }
    CHECK(harness.ending("cpu_limit") == "crash 24");
    CHECK(harness.executor.restored_share() == 1);
  }
}

TEST_CASE("Go's runtime preempts a goroutine that spins, the same way in each run") {
  Harness harness(flags_for("go"));
  CHECK(harness.ending("four") == "exit 4");
  const auto edges = harness.edges();
  CHECK(harness.ending("seven..") == "exit 7");
  CHECK(harness.ending("four") == "exit 4");
  CHECK(harness.edges() == edges);
  CHECK(harness.executor.restored_share() == 1);
}

std::vector<std::string> contents_in(const std::string& folder) {
  std::vector<std::string> contents;
  for (const auto& file : files_in(folder)) contents.push_back(contents_of(file));
  return contents;
}

TEST_CASE("a campaign on racing threads repeats, and each fuzzer solves across them") {
  const TempDir dir;
  std::string seed = dir.write("seed", "\xf0\xe0\xd0.........");
  const auto fuzz = [&](const Words& fuzzer, const std::string& output, const Words& flags) {
    const Finished campaign =
        run_command(fuzzer + Words{"-i", seed, "-o", output, "--no-affinity", "--seed", "1"} +
                        flags + flags_for("relay"),
                    dir.path());
    REQUIRE(campaign.status == 0);
  };
  fuzz({program("braid"), "fuzz"}, "one", {"--execs", "2000"});
  {
    // The second campaign has to share its core with a busy process.
    const Words on_one_core = {"taskset", "-c", std::to_string(sched_getcpu())};
    const Command load(on_one_core + Words{"sh", "-c", "while :; do :; done"});
    fuzz(on_one_core + Words{program("braid"), "fuzz"}, "two", {"--execs", "2000"});
    CHECK_FALSE(load.has_ended());
  }
  CHECK(contents_in(dir / "one/default/queue").size() > 3);
  CHECK(contents_in(dir / "one/default/queue") == contents_in(dir / "two/default/queue"));

  seed = dir.write("brief", "\1\1\1.........");
  for (const std::string fuzzer : {"eclipser", "fuzzolic"}) {
    fuzz({program(fuzzer)}, fuzzer, {"--until-crash", "--execs", "20000"});
    CAPTURE(fuzzer);
    CHECK_FALSE(files_in(dir / (fuzzer + "/crashes")).empty());
  }
}

}  // namespace
}  // namespace braid::test
