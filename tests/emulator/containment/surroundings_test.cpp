// A target gets few of the user's variables, and the user's file at the path of --file comes back.
#include <unistd.h>

#include <csignal>

#include <doctest/doctest.h>

#include "deeds.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

const Words both_executors = {"deeds", "deeds_afl"};

TEST_CASE_FIXTURE(Deeds, "a target gets the base and what the flags pass, and flags are named") {
  launcher = {"env", "TZ=UTC0", "LD_API_KEY=hush", "LODGE_KEY=hush", "MENTIONED_BY_DEEDS=hush"};
  const Words scripts = {"getenv TZ", "getenv LD_API_KEY", "getenv LODGE_KEY", "getenv LODGE_KEY"};
  for (const std::string& each : both_executors + Words{"deeds_arm"}) {
    doer = each;
    CAPTURE(doer);
    CHECK(run(scripts) == exits({0, ENOENT, ENOENT, ENOENT}));
    CHECK(contains(said, "--env MENTIONED_BY_DEEDS passes it"));
    CHECK_FALSE(contains(said, "hush"));
    if (doer != "deeds_afl") {
      CHECK(contains(said, "asks for LODGE_KEY"));
      CHECK(said.find("--env LODGE_KEY") == said.rfind("--env LODGE_KEY"));
    }
    CHECK(run(scripts, {"--env", "LODGE_KEY"}) == exits({0, ENOENT, 0, 0}));
    CHECK(run(scripts, {"--inherit-env"}) == exits({0, 0, 0, 0}));
    CHECK_FALSE(contains(said, "--env"));
  }
}

TEST_CASE_FIXTURE(Deeds, "a campaign records its base and no other value, and triage uses that") {
  own.write("seeds/a", "where");
  own.write("seeds/b", "getenv TZ\ninsist\ngetenv TOKEN\ninsist\nfault");
  const Finished campaign = run_command(
      {"env", "TZ=UTC0", "TOKEN=hush", "OTHER=hush", program("braid"), "fuzz", "-i", own / "seeds",
       "-o", "out", "--execs", "2", "--env", "TOKEN", "--", target("deeds"), "@@"},
      work.path());
  REQUIRE_MESSAGE(campaign.status == 0, campaign.err);
  CHECK(contains(contents_of(work / "out/default/target.json"), "TZ=UTC0"));
  CHECK_FALSE(contains(listing_of(work.path()), "hush"));

  const Finished triage = run_command(
      {"env", "-u", "TZ", "TOKEN=hush", program("braid"), "triage", "out"}, work.path());
  CHECK_MESSAGE(contains(triage.out, "SIGSEGV"), triage.out);
  CHECK_FALSE(contains(triage.out + triage.err, "hush"));
}

TEST_CASE_FIXTURE(Deeds, "an experiment's and a variant's env reach their targets") {
  work.write("seeds/a", "getenv OF_VARIANT\ninsist\nwrite " + outside / "variant" + " x");
  work.write("experiment.toml",
             "trials = 1\nexecs = 1\nenv.LOG = '" + outside / "log" + "'\n[[target]]\ncommand = '" +
                 target("deeds") + " @@'\nseeds = 'seeds'\nflags = '--allow-write " +
                 outside.path().native() + "'\n[[variant]]\nname = 'only'\nenv.OF_VARIANT = 1\n");
  work.write("seeds/b", "where");
  const Finished result =
      run_command({program("braid"), "ablate", "experiment.toml", "-o", "out"}, work.path());
  REQUIRE_MESSAGE(result.status == 0, result.err);
  CHECK(fs::exists(outside / "log"));
  CHECK(fs::exists(outside / "variant"));
}

TEST_CASE_FIXTURE(Deeds, "a plug-in that has to be bound lazily loads") {
  for (const std::string& each : both_executors) {
    doer = each;
    CAPTURE(doer);
    launcher.clear();
    CHECK(run({"where", "load " + target("lazy_plugin")}) == exits({0, 0}));
    launcher = {"env", "LD_BIND_LAZY=1"};
    CHECK(run({"getenv LD_BIND_NOW"}) == exits({ENOENT}));
  }
}

struct FixedFile : Deeds {
  [[nodiscard]] Words command(const std::string& input) const {
    return {"env",
            "TMPDIR=" + own.path().native(),
            program("braid"),
            "run",
            "--timeout",
            "600000",
            "-i",
            own.write("script", input),
            "--file",
            file,
            "--",
            target(doer),
            file,
            mark};
  }

  // `meanwhile` is called during the run.
  void start_and_kill(const std::function<void()>& meanwhile = [] {}) const {
    fs::remove(outside / "running");
    Words words = command("write " + outside / "running" + " x\nwait-for-terminal");
    words.insert(words.begin() + 4, {"--allow-write", outside.path()});
    Command fuzzer(words, work.path());
    REQUIRE(eventually([&] { return fs::exists(outside / "running"); }));
    meanwhile();
    kill(fuzzer.pid(), SIGKILL);
    fuzzer.wait();
    REQUIRE(eventually([&] { return survivors() == 0; }));
  }

  void finish() const { REQUIRE(run_command(command("where"), work.path()).status == 0); }

  std::string file = work / "app.conf";
};

TEST_CASE_FIXTURE(FixedFile, "--file: after kills, the next command leaves things as they were") {
  for (const std::string& each : both_executors) {
    doer = each;
    CAPTURE(doer);
    start_and_kill();
    finish();
    CHECK(fs::is_empty(work.path()));

    work.write("app.conf", "mine");
    fs::permissions(file, fs::perms::owner_read | fs::perms::group_read);
    const std::string before = listing_of(work.path());
    start_and_kill();
    start_and_kill();
    finish();
    CHECK(listing_of(work.path()) == before);
    fs::remove(file);
  }
}

TEST_CASE_FIXTURE(FixedFile, "--file: a file that the user writes after a kill stays") {
  work.write("app.conf", "old");
  start_and_kill();
  // Braid takes a file that is written sooner for the dying target's. A longer pause does no harm.
  usleep(500'000);
  work.write("app.conf", "new");
  finish();
  CHECK(contents_of(file) == "new");
  CHECK(contents_of(file + ".before-braid.2") == "old");
  finish();
  CHECK(contents_of(file) == "new");
}

TEST_CASE_FIXTURE(FixedFile, "--file: a second command on the path is refused") {
  work.write("app.conf", "mine");
  start_and_kill([&] {
    const Finished second = run_command(command("where"), work.path());
    CHECK(second.status == 2);
    CHECK(contains(second.err, "give --file another path"));
  });
  finish();
  CHECK(contents_of(file) == "mine");
}

TEST_CASE_FIXTURE(FixedFile, "--file: a file that was set aside without a record comes back") {
  for (const std::string left : {"", "perhaps an input"}) {
    work.write("app.conf", left);
    work.write("app.conf.before-braid", "mine");
    finish();
    CHECK(contents_of(file) == "mine");
    CHECK(fs::exists(file + ".after-braid") == !left.empty());
  }
}

}  // namespace
}  // namespace braid::test
