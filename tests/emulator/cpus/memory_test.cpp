// The guest's memory behaves on each CPU as it does on x86-64.
#include <doctest/doctest.h>

#include "cpus.hpp"
#include "support/harness.hpp"

namespace braid::test {
namespace {

TEST_CASE("mappings, stacks, copies into a hole and the limit on memory, on each CPU") {
  for (const std::string& cpu : other_cpus) {
    Harness harness({"--timeout", "60000", "--", target(cpu, "mappings"), "@@"});
    for (const std::string wish : {"reserve", "remap", "remap-early", "remap-early", "copy-partly",
                                   "raise-stack", "unlimit-stack", "raise-and-execute"}) {
      INFO(cpu, " ", wish);
      CHECK(harness.ending(wish) == "exit 0");
    }
    CAPTURE(cpu);
    CHECK(harness.ending("lower-stack") == "crash 11");
    CHECK(harness.ending("descend") == "crash 11");
    CHECK(harness.ending("fill") == "out-of-memory 0");
  }
}

}  // namespace
}  // namespace braid::test
