// Experiments with real fuzzers, and ones that are cut short.
#include <csignal>
#include <set>

#include <doctest/doctest.h>

#include "laboratory.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE_FIXTURE(Laboratory,
                  "a budget in executions repeats, and twins are not called different") {
  const std::string experiment =
      std::string("trials = 5\nexecs = 1500\nenv.MAZE_SEES_PATH = 1\n") + maze + R"(
    [[variant]]
    name = "havoc"
    fuzzer = "eclipser"
    disable = ["grey-concolic", "input-to-state"]
    [[variant]]
    name = "twin"
    fuzzer = "eclipser"
    disable = ["grey-concolic", "input-to-state"]
    [[variant]]
    name = "idle"
    fuzzer = "eclipser"
    disable = ["grey-concolic", "input-to-state", "havoc"])";
  run(experiment);
  // In another folder, with another environment, and several at once.
  const Finished second = run_command(Words{"env", "NOISE=" + std::string(999, 'n')} +
                                      command(experiment, "far/away") + Words{"-j", "3"});
  REQUIRE_MESSAGE(second.status == 0, second.err);
  CHECK(table("curves") == table("curves", "far/away"));
  const Words edges = column(table("trials"), "edges");
  CHECK(edges == column(table("trials", "far/away"), "edges"));
  CHECK(std::set(edges.begin(), edges.end()).size() > 3);

  const auto comparisons = table("comparisons");
  CHECK(column(comparisons, "verdict") == Words{"no difference shown", "worse"});
  CHECK(column(comparisons, "a12") == Words{"0.5", "0.0"});
}

TEST_CASE_FIXTURE(Laboratory,
                  "the measure agrees with braid run, and the record with the campaign") {
  run(std::string("trials = 1\nexecs = 3000\nseed = 7\ncounters = ['havoc.execs']\n") + maze +
      "[[variant]]\nname = 'a'");
  const Row trial = table("trials").front();
  const fs::path campaign = dir / ("out/" + trial.at("folder") + "/out/default");
  const Finished replay =
      run_command({program("braid"), "run", "-i", campaign / "queue", dir / "maze", "@@"});
  CHECK(contains(replay.out, " " + trial.at("edges") + " edges in all"));
  CHECK(contains(files_in(campaign / "crashes").front().native(),
                 "execs:" + trial.at("first_crash") + ","));
  CHECK(contains(contents_of(campaign / "stats.json"),
                 "\"execs\": " + trial.at("havoc.execs") + ","));
  CHECK(contains(contents_of(campaign / "../../log"), "--seed 7"));

  const std::string stored = contents_of(campaign / "target.json");
  const std::string hash = stored.substr(stored.find("program_hash") + 16, 16);
  CHECK(contains(contents_of(dir / "out/results.json"), "/maze\": \"" + hash));
}

TEST_CASE_FIXTURE(Laboratory, "afl-fuzz runs alone, and beside fuzzolic, whose crash then counts") {
  run(std::string("trials = 1\nexecs = 3000\n") + maze + R"(
    vars.afl = "./maze_afl"
    [[variant]]
    name = "alone"
    command = "afl-fuzz -i {seeds} -o {out} -s {seed} -E {execs} -t 10000 -- {afl} {args}"
    env = { AFL_SKIP_CPUFREQ = 1, AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES = 1 }
    [[variant]]
    name = "together"
    env = { AFL_SKIP_CPUFREQ = 1, AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES = 1 }
    [[variant.together]]
    fuzzer = "fuzzolic"
    flags = "-a {out}/main --until-crash"
    after = "{out}/main/fuzzer_stats"
    [[variant.together]]
    command = "afl-fuzz -M main -i {seeds} -o {out} -s {seed} -t 10000 -- {afl} {args}")");
  const auto summary = table("summary");
  CHECK(std::stoi(summary[0].at("edges")) > std::stoi(table("curves").front().at("edges")));
  CHECK(std::stoi(summary[0].at("execs")) >= 3000);
  CHECK(summary[1].at("crashed") == "1");
  CHECK(contains(contents_of(dir / "out/results.json"), "\"AFL++ 4."));
  CHECK(processes_with(dir.path().native()).empty());
}

TEST_CASE_FIXTURE(Laboratory, "trials take turns with a fixed input file") {
  const Finished result = run_command(command(R"(
    trials = 3
    execs = 1
    [[target]]
    command = "./maze fixed"
    flags = "--file fixed"
    [[variant]]
    name = "a"
    command = "sh -c 'mkdir busy && sleep 0.1 && rmdir busy && cp seeds/seed $0' {out} {execs}")") +
                                      Words{"-j", "3"});
  CHECK_MESSAGE(result.status == 0, result.err);
}

// Its trial 2 waits, with a daemon, for as long as the file "hold" is there.
struct Interrupted : Laboratory {
  Interrupted() {
    dir.write("hold", "");
    dir.write("fuzz.sh", R"(
      echo $2 >> starts
      mkdir $1/queue && cp seeds/seed $1/queue/id:0,orig:seed || exit 9
      if [ $2 = 2 ] && [ -e hold ]; then
        trap '' INT TERM
        (setsid sh -c 'touch waiting; while :; do sleep 1; done' $1 &)
        while :; do sleep 1; done
      fi)");
  }

  [[nodiscard]] static std::string experiment(const std::string& head = "trials = 3\nexecs = 5\n") {
    return head + maze + "[[variant]]\nname = 'a'\ncommand = 'sh fuzz.sh {out} {trial} {execs}'";
  }

  Finished stop_with(int signal) const {
    Command running(command(experiment()) + Words{"-j", "1"});
    REQUIRE(eventually([&] { return fs::exists(dir / "waiting"); }));
    CHECK(contains(attempt(experiment()).err, "in use by a running experiment"));
    kill(running.pid(), signal);
    return running.wait();
  }

  void resume() const {
    fs::remove(dir / "hold");
    const Finished resumed = run_command(command(experiment()) + Words{"-j", "1"});
    CHECK_MESSAGE(contains(resumed.err, "(1 already done)"), resumed.err);
    CHECK(contents_of(dir / "starts") == "1\n2\n2\n3\n");
    CHECK(column(table("trials"), "status") == Words{"ok", "ok", "ok"});
    CHECK(processes_with(dir.path().native()).empty());
  }
};

TEST_CASE_FIXTURE(Interrupted,
                  "Ctrl-C leaves no process and a report so far, and the run resumes") {
  CHECK(contains(stop_with(SIGINT).out, "2 of 3 trials did not run"));
  CHECK(processes_with(dir.path().native()).empty());
  CHECK(column(table("trials"), "status") == Words{"ok", "not run", "not run"});
  resume();
}

TEST_CASE_FIXTURE(Interrupted, "after SIGKILL, the unfinished trial starts afresh") {
  CHECK(stop_with(SIGKILL).status == -SIGKILL);
  resume();
}

TEST_CASE_FIXTURE(Interrupted, "a command that ignores its time is ended, and its trial counts") {
  // The copy keeps its old date, so it is within the budget however late it is made.
  run(std::string("trials = 1\ntime = 1\n") + maze +
      "[[variant]]\nname = 'a'\n"
      "command = \"sh -c 'cp -p seeds/seed $0; sleep 600' {out}\"");
  CHECK(column(table("trials"), "status") == Words{"ok"});
  CHECK(processes_with(dir.path().native()).empty());
}

TEST_CASE_FIXTURE(Interrupted,
                  "more trials can be added, but nothing that the old ones rest on changed") {
  fs::remove(dir / "hold");
  run(experiment("trials = 1\nexecs = 5\n"));
  run(experiment("# More.\ntrials = 2\nexecs = 5\n"));
  const auto expect_change = [&](const std::string& text, const std::string& what) {
    const Finished result = attempt(text);
    CHECK(result.status == 2);
    CHECK_MESSAGE(contains(result.err, "ran, in " + what), result.err);
  };
  expect_change(experiment("execs = 6\n"), "the budget");
  expect_change(experiment("execs = 5\nseed = 2\n"), "the random seed");
  expect_change(experiment() + "\nenv.X = 1", "the variant's commands");
  dir.write("seeds/other", "y");
  expect_change(experiment(), "the seeds");
  dir.write("maze", contents_of(dir / "maze") + "rebuilt");
  expect_change(experiment(), "the file 'maze'");
  CHECK(contents_of(dir / "starts") == "1\n2\n");
  CHECK(contains(run_command(command(experiment(), ".")).err, "not an experiment's results"));
}

}  // namespace
}  // namespace braid::test
