// What a contained target may do under /proc and /dev, and the advice when it may not.
#include <fcntl.h>

#include <doctest/doctest.h>

#include <braid/base/files.hpp>
#include <braid/base/process/landlock.hpp>

#include "support/harness.hpp"

namespace braid::test {
namespace {

Words own_files(const Words& flags = {}) {
  return flags + Words{"--timeout", "30000", "--", target("own_files"), "@@"};
}

TEST_CASE("a target names its threads, uses pseudo-terminals and reads its environment") {
  Harness harness(own_files({"--env", "COLOUR=green"}));
  for (int round = 0; round < 2; ++round) {
    for (const std::string wish : {"name-threads", "use-terminals", "read-environment"}) {
      CAPTURE(wish);
      CHECK(harness.ending(wish) == "exit 0");
    }
  }
  CHECK(harness.notices == "");
}

TEST_CASE("no advice opens up the root or the kernel's files") {
  const UniqueFd master(posix_openpt(O_RDWR | O_NOCTTY));
  REQUIRE(unlockpt(master.get()) == 0);
  const std::string others_terminal = ptsname(master.get());
  const std::string others_name = "/proc/" + std::to_string(getpid()) + "/comm";
  for (const std::string& path :
       Words{others_terminal, others_name, "/dev/new", "/sys/new", "/new"}) {
    CAPTURE(path);
    Harness harness(own_files());
    CHECK(harness.run(path).code == (path == "/new" ? 0 : EACCES));
    CHECK(contains(harness.notices, path));
    CHECK_FALSE(contains(harness.notices, "--allow-write"));
  }
}

TEST_CASE("neither a target nor a program that it runs natively can change another's terminal") {
  const UniqueFd master(posix_openpt(O_RDWR | O_NOCTTY));
  REQUIRE(unlockpt(master.get()) == 0);
  const std::string terminal = ptsname(master.get());
  Harness uncontained(own_files({"--no-containment"}));
  CHECK(uncontained.ending("native " + terminal) == "exit 3");
  Harness harness(own_files());
  CHECK(harness.ending("change " + terminal) == "exit 0");
  // Landlock has judged the ioctls of devices since its fifth version.
  CHECK(harness.run("native " + terminal).code == (Landlock::version() >= 5 ? 0 : 1));
  CHECK(harness.ending("use-terminals") == "exit 0");
}

TEST_CASE("a shell reads the advised folder as it is") {
  for (const std::string name : {"it's", "$(x) \"y\"", "\xff\x1b%s\\"}) {
    const TempDir dir;
    const std::string folder = dir / name;
    std::filesystem::create_directory(folder);
    Harness harness(own_files());
    REQUIRE(harness.ending(folder + "/f") == "exit 0");
    const std::string advice = harness.notices.substr(harness.notices.find("--allow-write"));
    const std::string flag = advice.substr(0, advice.find(" makes it real"));
    CHECK(run_command({"sh", "-c", "printf '%s|' " + flag}, dir.path()).out ==
          "--allow-write|" + folder + "|");
  }
}

TEST_CASE("a crash that a quota provokes is not the target's") {
  Harness harness(own_files());
  CHECK(harness.ending("insist-on-space") == "out-of-memory 0");
  CHECK(harness.executor.run_fresh(view_of("insist-on-space")).outcome == Outcome::out_of_memory);
  CHECK(harness.ending("nothing") == "exit 0");
}

TEST_CASE("a crash that a refused write provokes does not repeat in a fresh run") {
  const TempDir dir;
  dir.write("log", "old");
  const std::string wish = "log " + (dir.path() / "log").native();
  Harness harness(own_files());
  for (int round = 0; round < 2; ++round) {
    CHECK(harness.ending(wish) == "crash 11");
    const Execution fresh = harness.executor.run_fresh(view_of(wish));
    CHECK(fresh.outcome == Outcome::exit);
    CHECK(fresh.code == 0);
  }
  CHECK(std::filesystem::file_size(dir.path() / "log") == 3);
}

TEST_CASE("a crash stays one if the run goes on to reach a quota") {
  Harness harness(own_files());
  CHECK(harness.ending("fault-and-dump") == "crash 11");
  CHECK(harness.ending("fault-in-child") == "crash 11");
}

}  // namespace
}  // namespace braid::test
