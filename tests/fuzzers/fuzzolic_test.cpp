// The `fuzzolic` program, as a user runs it. Campaigns end at a crash or after a number of runs.
#include <algorithm>
#include <csignal>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/marks.hpp"
#include "support/targets.hpp"

namespace braid::test {
namespace {

struct Fuzzolic {
  Finished run(const Words& words) const {
    return run_command(Words{program("fuzzolic"), "--no-affinity"} + words, dir.path());
  }

  // From 64 zeros.
  Finished fuzz(const Words& flags, const Words& command) const {
    return run(Words{"-i", seeds, "-o", "out", "--seed", "1"} + flags + Words{"--"} + command);
  }

  bool finds_crash(const Words& command, const Words& flags = {}) const {
    std::filesystem::remove_all(dir / "out");
    const Finished fuzzer = fuzz(flags + Words{"--until-crash", "--execs", "20000"}, command);
    REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
    CHECK(files_in(dir / "out/flaky").empty());
    return !files_in(dir / "out/crashes").empty();
  }

  [[nodiscard]] Words contents(std::string_view folder) const {
    Words all;
    for (const auto& file : files_in(dir / folder)) all.push_back(contents_of(file));
    return all;
  }

  [[nodiscard]] nlohmann::json counters(const std::string& part) const {
    return nlohmann::json::parse(contents_of(dir / "out/stats.json"))["parts"][part];
  }

  TempDir dir;
  std::string seeds = dir.write("seeds/zeros", std::string(64, '\0'));
};

Words way(const std::string& name) { return {target("traced"), name, "@@"}; }

TEST_CASE_FIXTURE(Fuzzolic, "it solves the challenges, but for what it does not follow" * slow()) {
  for (const Challenge& each : challenges()) {
    CAPTURE(each.name);
    const bool followed =
        each.name != "fork_child" && each.name != "temp_file" && each.name != "float_compare";
    const bool needs_z3 = each.name == "field_sums";
    CHECK(finds_crash(each.command, needs_z3 ? Words{"--solver", "cascade"} : Words{}) == followed);
  }
}

TEST_CASE_FIXTURE(Fuzzolic, "each solver works, and each technique is needed for something") {
  for (const std::string solver : {"fuzzy", "z3", "cascade"}) {
    CHECK(finds_crash(challenge("magic64").command, {"--solver", solver}));
    CHECK(finds_crash(challenge("magic64").command, {"--solver", solver, "--as-published"}));
  }
  for (const std::string name : {"out_of_bounds", "through_pointers"}) {
    CAPTURE(name);
    CHECK(finds_crash(way(name)));
    CHECK_FALSE(finds_crash(way(name), {"--disable", "addresses"}));
  }
  CHECK_FALSE(finds_crash(challenge("table_lookup").command, {"--disable", "tables"}));
  CHECK_FALSE(finds_crash(challenge("magic32").command, {"--disable", "solver"}));
}

TEST_CASE_FIXTURE(Fuzzolic, "as published, it traces only entries, and by default it asks no Z3") {
  const Benchmark readelf = benchmarks().at(0);
  seeds = readelf.seeds;
  REQUIRE(fuzz({"--execs", "600"}, readelf.command).status == 0);
  CHECK(counters("solver")["z3_work"] == 0);

  seeds = dir / "seeds/zeros";
  CHECK_FALSE(finds_crash(challenge("table_lookup").command, {"--as-published"}));
  CHECK(counters("tracer")["traces"] == counters("tracer")["entries"]);
}

TEST_CASE_FIXTURE(Fuzzolic, "an optimistic answer gets past an address that the path has fixed") {
  CHECK(finds_crash(way("after_an_index")));
  CHECK(counters("solver")["optimistic"] > 0);
  CHECK_FALSE(finds_crash(way("after_an_index"), {"--disable", "optimistic"}));
}

TEST_CASE_FIXTURE(Fuzzolic, "it solves targets that read standard input") {
  CHECK(finds_crash({target("traced"), "raises"}));
  CHECK(contains(files_in(dir / "out/crashes").at(0).native(), "sig:11"));
  CHECK(finds_crash({target("cin_number")}));
}

TEST_CASE_FIXTURE(Fuzzolic, "a tracer that always fails says why, and saves no crash") {
  const Finished unseen = fuzz({}, way("spliced"));
  CHECK(unseen.status == 1);
  CHECK(contains(unseen.err, "does not follow data through a pipe"));

  std::filesystem::remove_all(dir / "out");
  const Finished slow = fuzz({"--disable", "back-off"}, way("fills_the_pool"));
  CHECK(slow.status == 1);
  CHECK(contains(slow.err, "filled the pool"));
  CHECK(files_in(dir / "out/crashes").empty());
  CHECK(files_in(dir / "out/hangs").empty());
}

TEST_CASE_FIXTURE(Fuzzolic, "a fault of the tracer's own is not saved as the target's crash") {
  const Finished fuzzer = fuzz({"--execs", "200"}, way("faults_the_tracer"));
  REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
  CHECK(counters("tracer")["cut_short"] > 0);
  CHECK(counters("solver")["sat"] > 0);
  CHECK(files_in(dir / "out/crashes").empty());
  CHECK(files_in(dir / "out/flaky").empty());
}

// How much is solved during the trace depends on the machine, and the result must not.
TEST_CASE_FIXTURE(Fuzzolic, "solving during a long trace changes no result") {
  const auto campaign = [&](const Words& flags) {
    std::filesystem::remove_all(dir / "out");
    REQUIRE(fuzz(flags + Words{"--until-crash"}, way("slow_to_trace")).status == 0);
    REQUIRE(contents("out/crashes").size() == 1);
    return contents("out/queue") + contents("out/crashes");
  };
  const Words overlapped = campaign({});
  CHECK(campaign({"--disable", "overlap"}) == overlapped);
  CHECK(counters("solver")["during_traces"] == 0);
}

TEST_CASE_FIXTURE(Fuzzolic, "--seed with --execs repeats, and a resume traces no entry again") {
  const Benchmark readelf = benchmarks().at(0);
  const auto campaign = [&](const std::string& out, const std::string& execs) {
    return run(Words{"-i", readelf.seeds, "-o", out, "--seed", "1", "-f", "--execs", execs, "--"} +
               readelf.command);
  };
  REQUIRE(campaign("out", "600").status == 0);
  REQUIRE(campaign("again", "600").status == 0);
  CHECK(contents("out/queue").size() > 50);
  CHECK((contents("out/queue") == contents("again/queue")));

  std::filesystem::remove_all(dir / "out");
  REQUIRE(fuzz({"--single-path"}, challenge("magic32").command).status == 0);
  CHECK(counters("tracer")["traces"] == 1);
  CHECK(contents("out/crashes").empty());
  REQUIRE(fuzz({"--single-path"}, challenge("magic32").command).status == 0);
  CHECK(contents("out/crashes").size() == 1);
}

TEST_CASE_FIXTURE(Fuzzolic,
                  "the command lines of the original's manual work, and end by themselves") {
  const Words command = Words{"--"} + challenge("magic32").command;
  const std::vector<Words> lines = {
      {"-o", "./workdir", "-i", "./seeds"},
      {"-f", "-o", "./workdir", "-i", "./seeds"},
      {"--address-reasoning", "--optimistic-solving", "--timeout", "90000", "-o", "./workdir/",
       "-i", "seeds/"},
      {"--fuzzy", "-l", "-s", "-k", "-m", "-t", "90000", "-n", "name.bin", "-o", "workdir", "-i",
       "seeds"},
      {"--fuzzy", "--address-reasoning", "--optimistic-solving", "--timeout", "90000", "--output",
       "workdir", "--input", "seeds/zeros"},
      {"--mixed", "--memory-slice", "--symbolic-models", "--keep-run-dirs", "--input-fixed-name",
       "name.bin", "--debug", "out", "--fuzz-expr", "--check-input", "-o", "workdir", "-i",
       "seeds"}};
  for (const Words& flags : lines) {
    std::filesystem::remove_all(dir / "workdir");
    const Finished fuzzer = run(flags + command);
    REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
    CHECK(contents("workdir/crashes").size() == 1);
  }
  const Finished lost = run(Words{"-a", "seeds", "-o", "out"} + command);
  CHECK(lost.status == 2);
  CHECK(contains(lost.err, "start afl-fuzz first"));
}

TEST_CASE_FIXTURE(Fuzzolic,
                  "beside afl-fuzz, each imports what only the other can find" * two_cores()) {
  // Debian's AFL++ has no QEMU mode, so it gets a build of its own.
  const std::string source = BRAID_SOURCE_DIR "/tests/fuzzers/targets/two_halves.c";
  REQUIRE(run_command({"afl-cc", source, "-o", dir / "instrumented"}).status == 0);
  const Words environment = {"env",
                             "AFL_SKIP_CPUFREQ=1",
                             "AFL_NO_AFFINITY=1",
                             "AFL_NO_UI=1",
                             "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
                             "AFL_DISABLE_TRIM=1"};
  const auto has_import = [&](const std::string& instance, const std::string& peer) {
    return std::ranges::any_of(
        files_in(dir / ("workdir/" + instance + "/queue")),
        [&](const auto& file) { return contains(file.native(), "sync:" + peer); });
  };

  // It looks at its peers between passes over its queue, which are short here.
  Command afl(environment + Words{"afl-fuzz", "-M", "afl-slave", "-o", "workdir/", "-i", "seeds",
                                  "-s", "1", "-t", "10000", "--", "./instrumented", "@@"},
              dir.path());
  REQUIRE(
      eventually([&] { return std::filesystem::exists(dir / "workdir/afl-slave/fuzzer_stats"); }));

  // As the original's launcher starts it, but from zeros, so that the rest has to be imported.
  Command fuzzer(
      {program("fuzzolic"), "--no-affinity", "-f", "-p", "-r", "-a", "workdir//afl-slave/", "-i",
       "seeds", "-o", "workdir//fuzzolic", "--", target("two_halves"), "@@"},
      dir.path());
  REQUIRE(eventually([&] { return std::filesystem::exists(dir / "workdir/fuzzolic/stats.json"); }));
  CHECK(eventually([&] { return has_import("fuzzolic", "afl-slave"); }));
  CHECK(eventually([&] { return !files_in(dir / "workdir/fuzzolic/crashes").empty(); }));
  CHECK(eventually([&] { return has_import("afl-slave", "fuzzolic"); }));
  for (Command* each : {&afl, &fuzzer}) {
    kill(each->pid(), SIGINT);
    const Finished finished = each->wait();
    CHECK_MESSAGE(finished.status == 0, finished.out, finished.err);
  }

  const Finished launched =
      run({"-f", "-p", "-r", "-a", "workdir//afl-slave/", "-i", "workdir//afl-slave/queue/", "-o",
           "workdir//second", "--execs", "50", "--", target("two_halves"), "@@"});
  CHECK_MESSAGE(launched.status == 0, launched.err);
}

}  // namespace
}  // namespace braid::test
