// How runs end: as they do natively, again and again, in both modes.
#include <csignal>

#include <doctest/doctest.h>

#include "support/harness.hpp"

namespace braid::test {
namespace {

Words endings(const Words& flags = {}) { return flags + Words{"--", target("endings"), "@@"}; }

TEST_CASE("each input-and-output challenge ends as it should, time after time") {
  for (const Challenge& each : challenges()) {
    if (each.group != "io") continue;
    CAPTURE(each.name);
    const TempDir cwd;
    Harness harness(Words{"--cwd", cwd.path(), "--timeout", "10000", "--"} + each.command);
    for (int round = 0; round < 10; ++round) {
      CHECK(harness.ending(std::string(64, '\0')) == "exit 0");
      CHECK(harness.ending(each.solution) == "crash 6");
    }
    CHECK(harness.executor.restored_share() == (each.name == "fork_child" ? 0 : 1));
    CHECK(std::filesystem::is_empty(cwd.path()));
  }
}

TEST_CASE("exits and crashes are those of a native run") {
  const Words wishes = {"exit",
                        "segv",
                        "abort",
                        "divide",
                        "illegal",
                        "wild-jump",
                        "overflow",
                        "terminate",
                        "bus",
                        "far-break",
                        "past-break",
                        "recovered",
                        "recovered-overflow",
                        "alarm",
                        "unheard-alarm",
                        "system",
                        "popen",
                        "thread-fault",
                        "spawn-missing",
                        "exec"};
  for (const std::string mode : {"auto", "fork"}) {
    Harness harness(endings({"--executor-mode", mode, "--timeout", "10000"}));
    for (int round = 0; round < 2; ++round) {
      for (const std::string& wish : wishes) {
        CAPTURE(mode);
        CAPTURE(wish);
        CHECK(harness.ending(wish) == native_ending({target("endings"), "@@"}, wish));
      }
    }
  }
}

TEST_CASE("a fault whose handler ends the program is a crash") {
  Harness harness(endings({"--timeout", "10000"}));
  for (int round = 0; round < 2; ++round) {
    CHECK(harness.ending("handled-fatally") == "crash 11");
    CHECK(harness.ending("handled-overflow") == "crash 11");
    CHECK(harness.ending("handled-abort") == "crash 6");
    CHECK(harness.ending("recovered") == "exit 7");
  }
  CHECK(harness.executor.restored_share() == 1);
}

TEST_CASE("spinning, sleeping and blocking all time out, and the next run is sound") {
  Harness harness(endings({"--timeout", "300"}));
  for (const std::string wish : {"spin", "doze", "block"}) {
    CHECK(harness.ending(wish) == "timeout 0");
    CHECK(harness.ending("exit") == "exit 42");
  }
}

TEST_CASE("a limit on work cuts a run short at the same place every time, without a fork") {
  Harness harness(endings());
  const Execution first = harness.executor.run(view_of("spin"), 50'000);
  const auto edges = harness.edges();
  CHECK(first.outcome == Outcome::timeout);
  CHECK(first.work < 55'000);
  CHECK(harness.executor.run(view_of("spin"), 50'000).work == first.work);
  CHECK(harness.edges() == edges);
  CHECK(harness.executor.restored_share() == 1);
  CHECK(harness.executor.parts.get<TimeObserver>().elapsed().count() > 0);
}

TEST_CASE("the memory limit makes allocation fail, in one piece or in many") {
  Harness limited(endings({"--memory", "100"}));
  Harness unlimited(endings({"--memory", "0"}));
  for (const std::string wish : {"allocate", "allocate-bit-by-bit", "allocate"}) {
    CHECK(limited.ending(wish) == "exit 3");
    CHECK(unlimited.ending(wish) == "exit 0");
  }
}

TEST_CASE("the status names the call that makes runs fork") {
  Harness harness(endings());
  CHECK(harness.ending("child-fault") == "crash 11");
  CHECK(contains(harness.status_facts(), "because of clone"));
}

TEST_CASE("no process and no core file is left behind") {
  const TempDir cwd;
  const std::string marker = cwd / "marker";
  {
    Harness harness(endings({"--cwd", cwd.path(), "--timeout", "10000"}) + Words{marker});
    CHECK(harness.ending("daemon") == "exit 0");
    CHECK(harness.ending("child-fault") == "crash 11");
    CHECK(harness.ending("exit") == "exit 42");
    CHECK(processes_with(marker).size() <= 2);  // The supervisor, and perhaps a worker.
  }
  CHECK(processes_with(marker).empty());
  CHECK(std::filesystem::is_empty(cwd.path()));
}

TEST_CASE("an emulator that is stopped or killed is started again") {
  const TempDir dir;
  const std::string marker = dir / "marker";
  Harness harness(endings({"--executor-mode", "fork"}) + Words{marker});
  for (const int signal : {SIGSTOP, SIGKILL}) {
    REQUIRE(harness.ending("exit") == "exit 42");
    for (const pid_t emulator : processes_with(marker)) {
      if (getsid(emulator) == emulator) kill(emulator, signal);
    }
    CHECK(harness.ending("segv") == "crash 11");
    CHECK(harness.ending("exit") == "exit 42");
    CHECK(contains(std::exchange(harness.notices, {}), "started again"));
  }
}

}  // namespace
}  // namespace braid::test
