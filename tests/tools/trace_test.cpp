// `braid trace`, as a user runs it.
#include <csignal>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/marks.hpp"
#include "support/targets.hpp"

namespace braid::test {
namespace {

nlohmann::json report_of(const Finished& finished) {
  INFO(finished.err);
  REQUIRE(finished.status == 0);
  return nlohmann::json::parse(finished.out);
}

TEST_CASE("--check finds no mismatch in any challenge, on zeros or on its solution") {
  for (const Challenge& each : challenges()) {
    CAPTURE(each.name);
    const TempDir dir;
    dir.write("in/zeros", std::string(64, '\0'));
    dir.write("in/solution", each.solution);
    const auto report = report_of(run_command(
        Words{program("braid"), "trace", "-i", "in", "--check", "--json", "--"} + each.command,
        dir.path()));
    CHECK(report["mismatches"] == 0);
    CHECK(report["inputs"] == 2);
  }
}

TEST_CASE("real programs are traced consistently, and answers flip their branches" * slow()) {
  const OrdinaryUser user;
  for (const Benchmark& each : benchmarks()) {
    CAPTURE(each.name);
    const auto report =
        report_of(user.run(Words{"braid", "trace", "-i", user.bring(each.seeds), "--check",
                                 "--solve", "--solver", "fuzzy", "--json", "--"} +
                           each.command));
    CHECK(report["mismatches"] == 0);
    for (const auto& [cause, times] : report["concretised"].items()) {
      CHECK(cause == "allocation size");
      CHECK(times.get<double>() < 0.01 * report["operations"].get<double>());
    }
    CHECK(report["answers"] > 20);
    CHECK(report["flipped"].get<double>() >= 0.9 * report["answers"].get<double>());
  }
}

TEST_CASE("--smt2 writes queries that fuzzy-sat solves") {
  const TempDir dir;
  const std::string seed = dir.write("seed", std::string(64, '\0'));
  const auto report = report_of(run_command(
      Words{program("braid"), "trace", "-i", seed, "--smt2", dir / "q.smt2", "--json", "--"} +
      challenge("linear").command));
  CHECK(report["queries"] >= 1);
  CHECK(report["seconds_per_trace"] > 0);
  REQUIRE(run_command({program("fuzzy-sat"), "-q", dir / "q.smt2", "-s", seed, "-o", dir / "out"})
              .status == 0);
  CHECK(run_command({target("linear"), dir / "out/0.bin"}, dir.path()).status == -SIGABRT);
}

TEST_CASE("braid trace explains bad usage") {
  const TempDir dir;
  const std::string seed = dir.write("in/a", "1234");
  dir.write("in/b", "5678");
  const auto complaint = [&](const Words& flags) {
    const Finished finished = run_command(Words{program("braid"), "trace"} + flags + Words{"--"} +
                                          challenge("linear").command);
    CHECK(finished.status == 2);
    return finished.err;
  };
  CHECK(contains(complaint({}), "name the input"));
  CHECK(contains(complaint({"-i", dir / "missing"}), "missing"));
  CHECK(contains(complaint({"-i", dir / "in", "--smt2", dir / "q"}), "give -i a file"));
  CHECK(contains(complaint({"-i", seed, "--smt2", dir / "no/q"}), "cannot write"));
  CHECK(contains(complaint({"-i", seed, "--disable", "typo"}), "typo"));
  CHECK(contains(complaint({"-i", seed, "--solver", "cvc"}), "fuzzy, z3 or cascade"));
}

}  // namespace
}  // namespace braid::test
