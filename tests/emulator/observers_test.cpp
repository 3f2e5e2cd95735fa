// What the executor tells its observers, and arguments as input.
#include <algorithm>
#include <bit>

#include <doctest/doctest.h>

#include "support/harness.hpp"

namespace braid::test {
namespace {

std::size_t edges_of_djpeg(const Words& flags, std::string* notices = nullptr) {
  Harness harness(flags + Words{"--", "djpeg", "@@"});
  harness.run(contents_of(BRAID_SOURCE_DIR "/bench/seeds/djpeg/seed.jpg"));
  harness.executor.verify();
  if (notices != nullptr) *notices = harness.notices;
  return harness.edges().size();
}

TEST_CASE("libraries count by default, and can be chosen by name, soname or link") {
  const TempDir dir;
  std::filesystem::create_symlink("/usr/lib/x86_64-linux-gnu/libjpeg.so.62", dir / "link");
  const std::size_t library = edges_of_djpeg({"--cover", "libjpeg"});
  const std::size_t program = edges_of_djpeg({"--cover", "djpeg"});
  CHECK(library > program);
  CHECK(edges_of_djpeg({}) == library + program);
  CHECK(edges_of_djpeg({"--cover", "libjpeg.so.62"}) == library);
  CHECK(edges_of_djpeg({"--cover", dir / "link"}) == library);
  CHECK(edges_of_djpeg({"--no-cover", "libjpeg"}) == program);
  CHECK(edges_of_djpeg({"--cover", "libc"}) > 0);

  std::string notices;
  CHECK(edges_of_djpeg({"--cover", "libjpg"}, &notices) == 0);
  CHECK(contains(notices, "'libjpg' matches no module"));
  CHECK(contains(notices, "libjpeg.so.62"));
}

TEST_CASE("hit counts fall into buckets, and a count of 256 is not lost") {
  const TempDir dir;
  Harness harness({"--", target("converter"), "@@", dir / "out"});
  for (const std::uint32_t count : {1U, 2U, 3U, 6U, 12U, 24U, 100U, 256U, 512U}) {
    harness.run(std::string(count, 'a'));
    const auto edges = harness.edges();
    const auto in_bucket = [&](const auto& edge) { return edge.second == hit_bucket(count); };
    CHECK(std::ranges::any_of(edges, in_bucket));
  }
}

TEST_CASE("a child's edges, and those of a program that it executes, count") {
  Harness harness({"--timeout", "10000", "--cover", "sh", "--", target("endings"), "@@"});
  harness.run("exit");
  CHECK(harness.edges().empty());
  harness.run("system");
  CHECK(harness.edges().size() > 100);
}

struct Comparing {
  [[nodiscard]] std::vector<Comparison> with(std::uint64_t right) const {
    std::vector<Comparison> found;
    std::ranges::copy_if(log.comparisons(), std::back_inserter(found),
                         [&](const Comparison& each) { return each.right == right; });
    return found;
  }

  Harness harness{{"--", target("comparisons"), "@@"}};
  const CmpObserver& log = harness.executor.parts.get<CmpObserver>();
  std::string input = "\x01\x02\x03\x04\x05\x06\x07\x08";
};

TEST_CASE_FIXTURE(Comparing, "comparisons come with their operands, width and signedness") {
  harness.run(input, LogComparisons{});
  const auto is = [](const Comparison& found, std::uint64_t left, int width, Relation relation,
                     bool holds) {
    return found.left == left && found.width == width && found.relation == relation &&
           found.holds == holds;
  };
  CHECK(is(with(0x7a).at(0), 0x01, 1, Relation::equality, false));
  CHECK(is(with(0x7a7b).at(0), 0x0201, 2, Relation::unsigned_order, true));
  CHECK(is(with(0xfffffffe).at(0), 0x04030201, 4, Relation::signed_order, true));
  CHECK(is(with(0x7a7c).at(0), 0x0807060504030201, 8, Relation::equality, false));
  CHECK(is(with(0x7a7c).at(1), 0x0807060504030201, 8, Relation::signed_order, false));
  CHECK(with(0x7a7d).size() == 3);
  CHECK_FALSE(log.overflowed());
}

TEST_CASE_FIXTURE(Comparing, "floating-point comparisons and truncations are logged and probed") {
  harness.run(input, LogComparisons{});
  using Record = std::tuple<std::uint64_t, std::uint64_t, int, Relation, bool>;
  std::vector<Record> records;
  CodeLocation last_site = 0;
  for (const Comparison& each : log.comparisons()) {
    if (each.of_integers()) continue;
    records.emplace_back(each.left, each.right, each.width, each.relation, each.holds);
    CHECK(std::exchange(last_site, each.site) < each.site);
  }
  const auto single = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  const auto wide = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  CHECK(records == std::vector<Record>{{single(1.5), single(2), 4, Relation::floating, true},
                                       {wide(1.5), wide(-3), 8, Relation::floating, false},
                                       {wide(1.5), wide(4), 8, Relation::floating, true},
                                       {wide(1.5), wide(5), 8, Relation::floating, true},
                                       {single(1.5), 0, 4, Relation::truncation, false}});
  CHECK(harness.run(input, ProbeComparison{last_site}).outcome == Outcome::stopped);
  CHECK(log.comparisons().size() == 1);
}

TEST_CASE_FIXTURE(Comparing,
                  "watching changes neither edges nor work, and a plain run logs nothing") {
  const Work work = harness.run(input, LogComparisons{}, LogCalls{}).work;
  const auto edges = harness.edges();
  CHECK(harness.run(input).work == work);
  CHECK(harness.edges() == edges);
  CHECK(log.comparisons().empty());
  CHECK(log.calls().empty());
}

TEST_CASE_FIXTURE(Comparing, "the log stops at its limit") {
  CHECK(harness.run(input, LogComparisons{2}).outcome == Outcome::exit);
  CHECK(log.comparisons().size() == 2);
  CHECK(log.overflowed());
}

TEST_CASE("a run that has filled its logs goes on as a plain one, and spoils no later log") {
  Harness harness({"--", "djpeg", "@@"});
  const CmpObserver& log = harness.executor.parts.get<CmpObserver>();
  const auto input = contents_of(BRAID_SOURCE_DIR "/bench/seeds/djpeg/seed.jpg");
  const Work work = harness.run(input).work;
  const auto edges = harness.edges();
  for (std::uint32_t limit = 1; limit < 200; limit += 7) {
    CHECK(harness.run(input, LogComparisons{limit}, LogCalls{limit / 4}).work == work);
    CHECK(log.comparisons().size() == limit);
    CHECK(harness.edges() == edges);
  }
  harness.run(input, LogComparisons{}, LogCalls{});
  Harness other({"--", "djpeg", "@@"});
  other.run(input, LogComparisons{}, LogCalls{});
  const CmpObserver& unspoilt = other.executor.parts.get<CmpObserver>();
  CHECK(log.comparisons().size() == unspoilt.comparisons().size());
  CHECK(log.calls().size() == unspoilt.calls().size());
}

TEST_CASE_FIXTURE(Comparing, "a probe ends the run at one execution of one comparison") {
  harness.run(input, LogComparisons{});
  const CodeLocation site = with(0x7a7d).at(0).site;
  CHECK(harness.run("abcd", ProbeComparison{site, 2}).outcome == Outcome::stopped);
  REQUIRE(log.comparisons().size() == 1);
  CHECK(log.comparisons()[0].left == 0x64636261);
  CHECK(harness.run("abcd", ProbeComparison{site, 3}).outcome == Outcome::exit);
  CHECK(log.comparisons().empty());
  CHECK(harness.executor.restored_share() == 1);
}

TEST_CASE_FIXTURE(Comparing,
                  "the operands of a string comparison in the C library are logged, once") {
  harness.run("my text", LogCalls{});
  CHECK(std::ranges::count_if(log.calls(), [](const CallOperands& call) {
          return text_of(call.left.bytes).starts_with("my text") && !call.left.constant &&
                 text_of(call.right.bytes).starts_with("a keyword to find") && call.right.constant;
        }) == 1);
}

std::string with_arguments(std::string verb, std::string path) {
  verb.resize(10);
  path.resize(200);
  return verb + path;
}

TEST_CASE("fuzzed arguments come from the front of the input, and the rest is the file") {
  const TempDir dir;
  dir.write("in/1", with_arguments("show", "first argument") + "rest");
  dir.write("in/2", with_arguments("show", "2nd") + "more");
  const Finished run = run_command({program("braid"), "run", "-i", dir / "in", "--fuzz-args",
                                    "10,200", "--show-output", "--", target("arguments")});
  CHECK(run.out.starts_with("[first argument] [rest]\n[2nd] [more]\n"));
}

TEST_CASE("a fuzzed argument cannot lead to a change outside the scratch directory") {
  const TempDir dir;
  const std::string canary = dir.write("canary", "alive");
  const auto written = std::filesystem::last_write_time(canary);
  const auto permissions = std::filesystem::status(canary).permissions();
  Harness harness({"--fuzz-args", "10,200", "--", target("arguments")});
  for (const std::string verb : {"write", "remove", "truncate", "chmod", "fchmod", "touch"}) {
    CAPTURE(verb);
    CHECK(harness.ending(with_arguments(verb, canary)) == "exit 1");
  }
  CHECK(harness.ending(with_arguments("write", dir / "new")) == "exit 0");
  CHECK_FALSE(std::filesystem::exists(dir / "new"));
  CHECK(harness.ending(with_arguments("write", "scratch")) == "exit 0");
  CHECK(harness.ending("short") == "exit 3");
  CHECK(contents_of(canary) == "alive");
  CHECK(std::filesystem::last_write_time(canary) == written);
  CHECK(std::filesystem::status(canary).permissions() == permissions);

  Harness free({"--fuzz-args", "10,200", "--no-containment", "--", target("arguments")});
  CHECK(free.ending(with_arguments("remove", canary)) == "exit 0");
}

}  // namespace
}  // namespace braid::test
