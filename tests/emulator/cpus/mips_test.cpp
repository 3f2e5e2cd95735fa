// What is peculiar to MIPS, in both byte orders.
#include <doctest/doctest.h>

#include <braid/base/random.hpp>

#include "cpus.hpp"
#include "support/harness.hpp"
#include "support/tracing.hpp"

namespace braid::test {
namespace {

const Words mips_cpus = {"mips", "mipsel"};

Words delay_slots_on(const std::string& cpu) {
  return {"--timeout", "20000", "--", target(cpu, "delay_slots"), "@@"};
}

TEST_CASE("delay slots, MIPS16 and traps behave as under Linux, in new workers too") {
  const std::pair<std::string, std::string> endings[] = {
      {"pages", "exit 0"},   {"resumed", "exit 0"},   {"mips16", "exit 0"},
      {"calls", "exit 0"},   {"unaligned", "exit 0"}, {"fault", "crash 11"},
      {"divide", "crash 8"}, {"break", "crash 8"},    {"trap", "crash 5"},
      {"debug", "crash 4"},  {"kernel", "crash 11"},  {"misaligned", "crash 7"}};
  for (const std::string& cpu : mips_cpus) {
    for (const std::string mode : {"auto", "fork"}) {
      Harness harness(Words{"--executor-mode", mode} + delay_slots_on(cpu));
      for (const auto& row : endings) {
        INFO(cpu, " ", mode, " ", row.first);
        CHECK(harness.ending(row.first) == row.second);
        const auto edges = harness.edges();
        for (int round = 0; round < 2; ++round) CHECK(harness.ending(row.first) == row.second);
        CHECK(harness.edges() == edges);
      }
      CHECK(harness.executor.restored_share() == (mode == "auto" ? 1 : 0));
    }
  }
}

TEST_CASE("each of MIPS's branches goes the same way in a plain, a logged and a traced run") {
  constexpr std::array extremes = {'\x00', '\x00', '\x01', '\x7f', '\x80', '\xff'};
  for (const std::string& cpu : mips_cpus) {
    CAPTURE(cpu);
    Harness harness(delay_slots_on(cpu));
    Tracing tracing(delay_slots_on(cpu));
    Random random(1);
    for (int round = 0; round < 40; ++round) {
      std::string input("branches\0\0\0\0", 12);
      for (int word = 0; word < 2; ++word) {
        input.append(4, extremes[random.next() % extremes.size()]);
      }
      CHECK(harness.ending(input) == "exit 0");
      const auto edges = harness.edges();
      CHECK(harness.run(input, LogComparisons{}).code == 0);
      CHECK(harness.edges() == edges);
      CHECK(tracing.trace(Bytes(input.begin(), input.end())).code == 0);
      CHECK(tracing.mismatches() == 0);
    }
  }
}

TEST_CASE("a comparison in MIPS16 code, which is an XOR, is logged with both operands") {
  for (const std::string& cpu : mips_cpus) {
    CAPTURE(cpu);
    Harness harness(delay_slots_on(cpu));
    harness.run(std::string("mips16\0\0aaaa", 12), LogComparisons{});
    CHECK(std::ranges::count_if(harness.executor.parts.get<CmpObserver>().comparisons(),
                                [](const Comparison& each) {
                                  return std::min(each.left, each.right) == 0x61616161 &&
                                         std::max(each.left, each.right) == 0x6b6b6b6b;
                                }) == 5);
  }
}

TEST_CASE("the heap checker judges an access to part of a word by the bytes that it uses") {
  for (const std::string& cpu : mips_cpus) {
    Harness harness(Words{"--check-heap"} + delay_slots_on(cpu));
    for (std::string wish : {"load", "store"}) {
      wish.resize(8);
      for (char offset = -1; offset < 4; ++offset) {
        INFO(cpu, " ", wish.c_str(), " ", int{offset});
        CHECK(harness.ending(wish + offset) ==
              (offset == 0 || offset == 1 ? "exit 0" : "crash 11"));
      }
    }
  }
}

TEST_CASE("the challenges replay on little-endian MIPS too") {
  for (const Challenge& each : challenges_on("mipsel")) {
    CAPTURE(each.name);
    const TempDir cwd;
    Harness harness(Words{"--cwd", cwd.path(), "--timeout", "20000", "--"} +
                    command_on("mipsel", each));
    CHECK(harness.ending(std::string(64, '\0')) == "exit 0");
    CHECK(harness.ending(each.solution) == "crash 6");
  }
}

}  // namespace
}  // namespace braid::test
