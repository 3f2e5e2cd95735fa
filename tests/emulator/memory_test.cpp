// The guest's memory behaves as on Linux, and the limit counts only what a run uses.
#include <doctest/doctest.h>

#include "support/harness.hpp"

namespace braid::test {
namespace {

Words mappings(const Words& flags = {}) {
  return flags + Words{"--timeout", "60000", "--", target("mappings"), "@@"};
}

TEST_CASE("mappings, stacks and copies into a hole are as in a native run") {
  const std::pair<std::string, std::string> wishes[] = {
      {"reserve", "exit 0"},       {"remap", "exit 0"},
      {"remap-early", "exit 0"},   {"remap-early", "exit 0"},
      {"copy-partly", "exit 0"},   {"raise-stack", "exit 0"},
      {"unlimit-stack", "exit 0"}, {"raise-and-execute", "exit 0"},
      {"lower-stack", "crash 11"}, {"descend", "crash 11"}};
  const Words command = {target("mappings"), "@@"};
  for (const Words& flags : {Words{}, Words{"--executor-mode", "fork"}, Words{"--check-heap"}}) {
    Harness harness(mappings(flags));
    for (const auto& [wish, ending] : wishes) {
      INFO(wish, " with ", flags.empty() ? "no flag" : flags[0]);
      if (flags.empty()) CHECK(native_ending(command, wish) == ending);
      CHECK(harness.ending(wish) == ending);
    }
    CHECK(harness.ending("overcommit") == native_ending(command, "overcommit"));
  }
}

TEST_CASE("a limit on the stack that is raised before the snapshot holds, and costs no fork") {
  Harness harness(mappings() + Words{"64"});
  for (int round = 0; round < 2; ++round) CHECK(harness.ending("descend") == "exit 0");
  CHECK(harness.executor.restored_share() == 1);
}

TEST_CASE("a program may reserve more than the machine has before the snapshot") {
  Harness harness(mappings({"--env", "RESERVE=1"}));
  for (int round = 0; round < 2; ++round) CHECK(harness.ending("nothing") == "exit 0");
}

TEST_CASE("pages that are only read, have been freed or are shared do not add up to the limit") {
  Harness harness(mappings());
  for (const std::string wish : {"read-untouched", "fill-in-turn", "fill-and-fork"}) {
    CAPTURE(wish);
    CHECK(harness.ending(wish) == "exit 0");
  }
}

TEST_CASE("a run that uses more than the limit is out of memory, and is charged for it") {
  Harness harness(mappings({"--no-containment"}));
  for (const std::string wish : {"fill", "fill-and-free", "fill-in-threads", "fill-in-child"}) {
    CAPTURE(wish);
    const Execution execution = harness.run(wish);
    CHECK(execution.outcome == Outcome::out_of_memory);
    CHECK(execution.work >= 100 * work_per_millisecond);
    CHECK(harness.ending("nothing") == "exit 0");
  }
  CHECK(harness.executor.run_fresh(view_of("fill")).outcome == Outcome::out_of_memory);
}

}  // namespace
}  // namespace braid::test
