// The executor does on each CPU what it does on x86-64.
#include <algorithm>

#include <doctest/doctest.h>

#include "cpus.hpp"
#include "support/harness.hpp"

namespace braid::test {
namespace {

Words patiently(const Words& command) { return Words{"--timeout", "20000", "--"} + command; }

TEST_CASE("each challenge ends as it should on each CPU, time after time") {
  for (const std::string& cpu : other_cpus) {
    for (const Challenge& each : challenges_on(cpu)) {
      INFO(cpu, " ", each.name);
      const TempDir cwd;
      Harness harness(Words{"--cwd", cwd.path()} + patiently(command_on(cpu, each)));
      for (int round = 0; round < 2; ++round) {
        CHECK(harness.ending(std::string(64, '\0')) == "exit 0");
        CHECK(harness.ending(each.solution) == "crash 6");
      }
      CHECK(harness.executor.restored_share() == (each.name == "fork_child" ? 0 : 1));
    }
  }
}

TEST_CASE("changes to the process are undone in place on each CPU") {
  for (const std::string& cpu : other_cpus) {
    Harness harness(patiently({target(cpu, "state"), "@@"}));
    REQUIRE(harness.ending("nothing") == "exit 0");
    const auto edges = harness.edges();
    CHECK(edges.size() > 30);
    for (const std::string wish :
         {"write", "unmap", "protect", "commit", "map-over", "remap", "discard", "shrink",
          "patch-code", "close", "redirect", "pipe", "socket", "chdir", "handler", "pending",
          "setuid", "own-proc", "timed-wait"}) {
      INFO(cpu, " ", wish);
      CHECK(harness.ending(wish) == "exit 0");
      CHECK(harness.edges() != edges);
      CHECK(harness.ending("nothing") == "exit 0");
      CHECK(harness.edges() == edges);
    }
    CHECK(harness.executor.restored_share() == 1);
  }
}

TEST_CASE("exits, crashes and time-outs on each CPU, and programs for another that it executes") {
  const std::pair<std::string, std::string> endings[] = {
      {"exit", "exit 42"},       {"segv", "crash 11"},
      {"wild-jump", "crash 11"}, {"overflow", "crash 11"},
      {"bus", "crash 7"},        {"recovered", "exit 7"},
      {"alarm", "exit 9"},       {"handled-fatally", "crash 11"},
      {"doze", "timeout 0"},     {"thread-fault", "crash 11"},
      {"system", "exit 23"},     {"spawn-missing", "exit 2"}};
  for (const std::string& cpu : other_cpus) {
    CAPTURE(cpu);
    Harness harness(Words{"--cover", "sh"} + patiently({target(cpu, "endings"), "@@"}));
    CHECK(harness.executor.run(view_of("spin"), 100'000).outcome == Outcome::timeout);
    CHECK(harness.executor.restored_share() == 1);
    for (const auto& row : endings)
      CHECK_MESSAGE(harness.ending(row.first) == row.second, row.first);
    CHECK(harness.ending("exec") == "exit 24");
    CHECK(harness.edges().size() > 100);
  }
}

TEST_CASE("each generation of system calls is answered as the kernel would") {
  for (const std::string& cpu : other_cpus) {
    for (const std::string name : {"reads", "system_calls", "system_calls64"}) {
      INFO(cpu, " ", name);
      Harness harness(patiently({target(cpu, name), "@@"}));
      for (const std::string input : {"v1234567", "k1234567", "k1234567", "v1234567"}) {
        CHECK(harness.ending(input) == (name == "reads" ? "exit 8" : "exit 0"));
      }
      CHECK(harness.executor.restored_share() == 1);
    }
  }
}

TEST_CASE("a static program runs alike 1,000 times, across a flush of translated code") {
  for (const std::string& cpu : other_cpus) {
    for (const std::string mode : {"auto", "fork"}) {
      INFO(cpu, " ", mode);
      Harness harness(Words{"--executor-mode", mode, "--env", "QEMU_TB_SIZE=1"} +
                      patiently({target(cpu, "much_code"), "@@"}));
      REQUIRE(harness.ending("little") == "exit 7");
      const auto edges = harness.edges();
      for (int run = 0; run < 1000; ++run) {
        if (run == 500) REQUIRE(harness.ending("much") == "exit 5");
        REQUIRE(harness.ending("little") == "exit 7");
      }
      CHECK(harness.edges() == edges);
    }
  }
}

TEST_CASE("a run that ends in ARM code starts again in Thumb code, and the other way round") {
  for (const Words& extra : {Words{}, Words{"swap"}}) {
    Harness harness(patiently({target("arm", "interworking"), "@@"}) + extra);
    for (int round = 0; round < 5; ++round) CHECK(harness.ending("123456789") == "exit 9");
    CHECK(harness.executor.restored_share() == 1);
  }
}

TEST_CASE("comparisons and calls are logged on each CPU") {
  for (const std::string& cpu : other_cpus) {
    CAPTURE(cpu);
    Harness harness(patiently({target(cpu, "operands"), "@@"}));
    const CmpObserver& log = harness.executor.parts.get<CmpObserver>();
    const std::string text = cpu == "mips" ? "dcbahgfe" : "abcdefgh";
    const Work work = harness.run(text, LogComparisons{}, LogCalls{}).work;
    const auto logged = [&](std::uint64_t input, std::uint64_t other, Relation relation) {
      return std::ranges::count_if(log.comparisons(), [&](const Comparison& each) {
        return std::minmax(each.left, each.right) == std::minmax(input, other) &&
               each.relation == relation;
      });
    };
    CHECK(logged(0x64636261, 0x7a7b, Relation::equality) == 1);
    CHECK(logged(0x64636261, 0xf3, Relation::equality) == 1);
    CHECK(logged(0x64636261, 0x7a7c, Relation::unsigned_order) == 1);
    CHECK(logged(0x64636261, 0xffff8583, Relation::signed_order) == 1);
    if (cpu == "mips") {
      CHECK(logged(0x64636261, 0x7a7e, Relation::signed_order) == 1);  // The upper halves.
    } else if (cpu != "i386") {
      CHECK(logged(0x6867666564636261, 0x7a7e00000000, Relation::signed_order) == 1);
    }
    if (cpu != "i386") CHECK(logged(0x64636261, 0x3f000000, Relation::floating) == 1);
    CHECK(std::ranges::any_of(log.calls(), [&](const CallOperands& call) {
      return text_of(call.left.bytes).starts_with(text) &&
             text_of(call.right.bytes).starts_with("a keyword to find") && call.right.constant;
    }));

    const auto edges = harness.edges();
    CHECK(harness.run(text).work == work);
    CHECK(harness.edges() == edges);
  }
}

TEST_CASE("arguments are fuzzed on each CPU") {
  for (const std::string& cpu : other_cpus) {
    const TempDir dir;
    dir.write("in/1", std::string("show\0first", 10) + "rest");
    dir.write("in/2", std::string("show\0last\0", 10) + "more");
    const Finished run = run_command({program("braid"), "run", "-i", dir / "in", "--fuzz-args",
                                      "5,5", "--show-output", "--", target(cpu, "arguments")});
    CHECK_MESSAGE(run.out.starts_with("[first] [rest]\n[last] [more]\n"), cpu, run.out, run.err);
  }
}

TEST_CASE("empty arguments are left out on each CPU, if they are optional") {
  const TempDir dir;
  dir.write("in/1", std::string("\0....show\0\0....first", 20) + "rest");
  dir.write("in/2", std::string("show\0too\0\0many\0\0....", 20) + "none");
  dir.write("in/3", std::string("show\0last\0\0....\0....", 20) + "more");
  Words programs = {target("arguments")};
  for (const std::string& cpu : other_cpus) programs.push_back(target(cpu, "arguments"));
  for (const std::string& each : programs) {
    const Words run = {program("braid"), "run",     "-i",           dir / "in",
                       "--fuzz-args",    "5,5,5,5", "--show-output"};
    for (const char* snapshot : {"USUAL=1", "EARLY=1"}) {
      const std::string shown =
          run_command(run + Words{"--optional-args", "--env", snapshot, "--", each}).out;
      CHECK_MESSAGE(shown.starts_with("[first] [rest]\n[last] [more]\n"), each, snapshot, shown);
    }
    CHECK_FALSE(contains(run_command(run + Words{"--", each}).out, "[rest]"));
  }
  const Finished alone = run_command(
      {program("braid"), "run", "-i", dir / "in", "--optional-args", "--", programs.front()});
  CHECK(alone.status == 2);
  CHECK(contains(alone.err, "add some with --fuzz-args"));
}

TEST_CASE("without its emulator, a target is refused with the command that builds one") {
  const TempDir dir;
  const Finished run =
      run_command({"env", "BRAID_EMULATOR_DIR=" + dir.path().native(), program("braid"), "run",
                   "-i", dir.write("input", "x"), "--", target("i386", "magic32"), "@@"});
  CHECK(run.status == 2);
  CHECK(contains(run.err, "cmake --build build --target braid-qemu-i386"));
}

}  // namespace
}  // namespace braid::test
