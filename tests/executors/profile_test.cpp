// What the profile of a target's runs advises.
#include <doctest/doctest.h>

#include "support/harness.hpp"

namespace braid::test {
namespace {

TEST_CASE("slow runs that load a library are advised to preload it") {
  const std::string plugin = std::filesystem::canonical(target("dlopen_plugin.so"));
  const auto advice_with = [](const Words& flags) {
    Harness harness(flags + Words{"--", target("dlopen_plugin"), "@@"});
    CHECK(harness.ending("four") == "exit 0");
    RunProfile profile = harness.executor.profile();
    profile.forked_runs = 0;
    profile.time = std::chrono::seconds(profile.runs);
    return profile.advice({}).at(0);
  };
  CHECK(contains(advice_with({}), "1 shared object after the snapshot, starting with '" + plugin));
  CHECK(contains(advice_with({"--preload", plugin}), "the target's own code"));
}

}  // namespace
}  // namespace braid::test
