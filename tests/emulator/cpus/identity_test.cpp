// What the guest learns of its own process and its own files is what it would learn natively.
#include <doctest/doctest.h>

#include "cpus.hpp"
#include "support/harness.hpp"

namespace braid::test {
namespace {

// The program for each CPU, and for the host's in each other mode.
std::vector<Words> ways_to_run(std::string_view name) {
  std::vector<Words> ways = {{"--", target(name), "@@"},
                             {"--executor-mode", "fork", "--", target(name), "@@"},
                             {"--no-containment", "--", target(name), "@@"}};
  for (const std::string& cpu : other_cpus) ways.push_back({"--", target(cpu, name), "@@"});
  return ways;
}

void furnish(const TempDir& folder) {
  for (const char* name : {"old", "folder/inner/file"}) folder.write(name, "old");
}

TEST_CASE("the ids of the guest, its threads and its parent agree in every call and under /proc") {
  const Words wishes = {"calls", "proc", "threads", "calls", "threads", "child"};
  for (const std::string& wish : wishes) {
    CHECK_MESSAGE(native_ending({target("own_process"), "@@"}, wish) == "exit 0", wish);
  }
  for (const Words& way : ways_to_run("own_process")) {
    Harness harness(Words{"--timeout", "20000"} + way);
    for (const std::string& wish : wishes) {
      INFO(way[0], " ", way[1], " ", wish);
      CHECK(harness.ending(wish) == "exit 0");
    }
  }
}

TEST_CASE("a change to a file or a folder shows through every handle, and in no later run") {
  const Words wishes = {"log",         "read-log",      "remove-log", "watch-write",
                        "move-folder", "remove-folder", "times",      "descriptors"};
  for (const std::string& wish : wishes) {
    const TempDir folder;
    furnish(folder);
    const Words command = {target("changed_files"), folder.write("input", wish)};
    CHECK_MESSAGE(run_command(command, folder.path()).status == 0, wish);
  }
  for (const Words& way : ways_to_run("changed_files")) {
    const TempDir folder;
    furnish(folder);
    Harness harness(Words{"--timeout", "20000", "--cwd", folder.path()} + way);
    for (const std::string& wish : wishes + wishes) {
      INFO(way[0], " ", way[1], " ", wish);
      // Without containment, a write to an old file is real.
      if (wish == "watch-write" && way[0] == "--no-containment") continue;
      CHECK(harness.ending(wish) == "exit 0");
    }
    CHECK(harness.executor.restored_share() == (way[1] == "fork" ? 0 : 1));
    CHECK(contents_of(folder / "old") == "old");
    CHECK(contents_of(folder / "folder/inner/file") == "old");
  }
}

TEST_CASE("floating-point traps fire where they do natively") {
  const Words wishes = {"masked",   "divide",     "long-divide", "invalid",
                        "overflow", "other-kind", "old-flag",    "masked-again",
                        "raise",    "recover",    "masked"};
  for (const std::string& program : {target("float_traps"), target("i386", "float_traps")}) {
    for (const Words& command : {Words{program, "@@"}, Words{program, "@@", "early"}}) {
      Harness harness(Words{"--"} + command);
      for (const std::string& wish : wishes) {
        INFO(program, " ", command.back(), " ", wish);
        CHECK(harness.ending(wish) == native_ending(command, wish));
      }
      CHECK(harness.ending("long-divide") == "crash 8");
    }
  }
}

TEST_CASE("random changes to large mappings go as they do natively, on each CPU") {
  const std::string file = target("state");
  for (const std::string& cpu : other_cpus) {
    Harness harness({"--timeout", "10000", "--", target(cpu, "large_mappings"), "@@", file});
    for (int seed = 0; seed < 50; ++seed) {
      const std::string input = std::to_string(seed);
      INFO(cpu, " ", seed);
      CHECK(harness.ending(input) == native_ending({target("large_mappings"), "@@", file}, input));
    }
    CHECK(harness.executor.restored_share() == 1);
  }
}

}  // namespace
}  // namespace braid::test
