// Nothing that one run does shows in the next.
#include <algorithm>

#include <doctest/doctest.h>

#include <braid/base/random.hpp>

#include "support/harness.hpp"

namespace braid::test {
namespace {

TEST_CASE("each kind of change to the process is undone in place") {
  const Words wishes = {"write",    "write-much", "unmap",     "protect",    "commit",  "map-over",
                        "remap",    "discard",    "shrink",    "patch-code", "close",   "close-all",
                        "redirect", "pipe",       "socket",    "chdir",      "handler", "pending",
                        "setuid",   "own-proc",   "timed-wait"};
  Harness harness({"--timeout", "10000", "--", target("state"), "@@"});
  REQUIRE(harness.ending("nothing") == "exit 0");
  const auto edges = harness.edges();
  for (int round = 0; round < 3; ++round) {
    for (const std::string& wish : wishes) {
      CAPTURE(wish);
      CHECK(harness.ending(wish) == "exit 0");
      CHECK(harness.ending("nothing") == "exit 0");
      CHECK(harness.edges() == edges);
    }
  }
  CHECK(harness.executor.restored_share() == 1);
}

TEST_CASE("a change that cannot be undone costs a fork, and restoring then resumes") {
  Harness harness({"--", target("state"), "@@"});
  for (const std::string wish : {"nice", "close-range", "nice", "nice", "nothing", "nothing"}) {
    CHECK(harness.ending(wish) == "exit 0");
  }
  CHECK(harness.executor.restored_share() == doctest::Approx(1.0 / 6));
}

TEST_CASE("pages that have cooled down are still restored") {
  Harness harness({"--", target("state"), "@@"});
  for (int round = 0; round < 2; ++round) {
    REQUIRE(harness.ending("write") == "exit 0");
    for (int idle = 0; idle < 1200; ++idle) REQUIRE(harness.ending("nothing") == "exit 0");
  }
}

TEST_CASE("every way of reading the input sees the same bytes, from memory or through the kernel") {
  for (const Words& command : {Words{target("reads"), "@@"}, Words{target("reads")}}) {
    Harness harness(Words{"--"} + command);
    for (const std::string input :
         {"virtual input", "kernel takes this longer one", "k1234567", "v12345678"}) {
      CHECK(harness.ending(input) == std::string("exit ").append(std::to_string(input.size())));
    }
    CHECK(harness.executor.restored_share() == 1);
  }
}

TEST_CASE(
    "a converter that refuses to overwrite, and deletes its input, behaves alike on every run") {
  for (const Words& extra : {Words{}, Words{"early"}}) {
    const TempDir dir;
    Harness harness(Words{"--", target("converter"), "@@", dir / "out"} + extra);
    REQUIRE(harness.ending("text 123\n") == "exit 0");
    const auto edges = harness.edges();
    for (int run = 0; run < 500; ++run) {
      REQUIRE(harness.ending("half!") == "exit 1");
      REQUIRE(harness.ending("text 123\n") == "exit 0");
    }
    CHECK(harness.edges() == edges);
    CHECK(harness.executor.restored_share() == 1);
    CHECK(harness.executor.run_fresh(view_of("text")).code == 0);
    CHECK(harness.ending("text") == "exit 0");
    CHECK(std::filesystem::is_empty(dir.path()));
  }
}

TEST_CASE("no run sees the pipes, locks or files of another, and old files are given back") {
  for (const std::string what :
       {"pipe", "popen", "eventfd", "memfd", "log", "lock", "no-files", "bind", "remove",
        "recreate", "rename-over", "back-up", "own-folder"}) {
    for (const Words& flags : {Words{}, Words{"--executor-mode", "fork"}, Words{"--no-containment"},
                               Words{"--no-containment", "--executor-mode", "fork"}}) {
      CAPTURE(what);
      CAPTURE(flags.size());
      const TempDir dir;
      dir.write("old", "kept");
      Harness harness(flags + Words{"--cwd", dir.path(), "--timeout", "4000", "--",
                                    target("leftovers"), "@@", what});
      for (int run = 0; run < 3; ++run) CHECK(harness.ending("input") == "exit 0");
      CHECK(contents_of(dir / "old") == "kept");
      const bool has_log = what == "log" && std::ranges::count(flags, "--no-containment") > 0;
      if (has_log) CHECK(contents_of(dir / "log").empty());
      CHECK(std::distance(std::filesystem::directory_iterator(dir.path()), {}) ==
            (has_log ? 2 : 1));
    }
  }
}

TEST_CASE("without containment, changes under --allow-write are real") {
  const TempDir dir;
  dir.write("old", "kept");
  Harness harness({"--no-containment", "--allow-write", dir.path(), "--cwd", dir.path(), "--",
                   target("leftovers"), "@@", "remove"});
  CHECK(harness.ending("input") == "exit 0");
  CHECK_FALSE(std::filesystem::exists(dir / "old"));
}

TEST_CASE("an existing output, and a file at the input's fixed path, are left as they were") {
  const TempDir dir;
  const std::string output = dir.write("out", "precious");
  const std::string input = dir.write("in", "also precious");
  {
    Harness harness({"--file", input, "--", target("converter"), input, output});
    CHECK(harness.ending("text") == "exit 3");
  }
  CHECK(contents_of(output) == "precious");
  CHECK(contents_of(input) == "also precious");
}

TEST_CASE("10,000 runs of random mapping leave the guest's memory, and the emulator's, intact") {
  Harness harness({"--", target("mapper"), "@@"});
  Random random(1);
  for (int run = 0; run < 10'000; ++run) {
    Bytes steps(2 * random.below(8));
    std::ranges::generate(steps, [&] { return random.byte(); });
    REQUIRE(harness.ending(text_of(steps)) == "exit 0");
  }
  CHECK(harness.executor.restored_share() == 1);
}

TEST_CASE("random changes to large mappings go as they do natively, and cost no fork") {
  const Words command = {target("large_mappings"), "@@", target("state")};
  Harness harness(Words{"--timeout", "10000", "--"} + command);
  for (int seed = 0; seed < 300; ++seed) {
    const std::string input = std::to_string(seed);
    CAPTURE(seed);
    REQUIRE(harness.ending(input) == native_ending(command, input));
  }
  CHECK(harness.executor.restored_share() == 1);
}

TEST_CASE("the snapshot comes after a program has only resolved its input's name") {
  Harness harness({"--", target("realpath_open"), "@@"});
  harness.run("text");
  CHECK(harness.executor.profile().snapshot_call == "newfstatat");
}

TEST_CASE("a library that a run unloads keeps its edges, and a call into it then crashes") {
  for (const std::string when : {"EARLY=1", "LATE=1"}) {
    CAPTURE(when);
    Harness harness({"--env", "PLUGIN=" + target("libplugin.so"), "--env", when, "--",
                     target("surroundings"), "@@"});
    REQUIRE(harness.ending("plugin-unload") == "exit 4");
    const auto edges = harness.edges();
    for (int round = 0; round < 3; ++round) {
      CHECK(harness.ending("plugin-dangle") == "crash 11");
      CHECK(harness.ending("plugin-unload") == "exit 4");
      CHECK(harness.edges() == edges);
    }
  }
}

TEST_CASE("a library loaded late is covered, and survives the death of its worker") {
  const Words command = {"--env", "PLUGIN=" + target("libplugin.so"), "--", target("surroundings"),
                         "@@"};
  Harness harness(command);
  Harness without(Words{"--no-cover", "libplugin"} + command);
  REQUIRE(harness.ending("plugin") == "exit 2");
  REQUIRE(without.ending("plugin") == "exit 2");
  const auto edges = harness.edges();
  CHECK(edges.size() > without.edges().size());
  for (int round = 0; round < 5; ++round) {
    CHECK(harness.ending("plugin") == "exit 2");
    CHECK(harness.edges() == edges);
    CHECK(harness.ending("plugin-fork") == "exit 3");
    CHECK(harness.ending("no plugin") == "exit 0");
    CHECK(harness.ending("plugin") == "exit 2");
  }
}

}  // namespace
}  // namespace braid::test
