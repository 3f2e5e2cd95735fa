// `braid fuzz` on real targets, from the outside.
#include <csignal>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/targets.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

Words contents_in(const std::string& folder) {
  Words all;
  for (const fs::path& file : files_in(folder)) all.push_back(contents_of(file));
  return all;
}

struct Campaign {
  [[nodiscard]] Words command(const Words& words) const {
    // So that the path of the input does not depend on which other tests are running.
    const std::string scratch = "TMPDIR=" + dir.path().native();
    return Words{"env", scratch, program("braid"), "fuzz", "-o", dir / "out"} + words;
  }
  [[nodiscard]] json stats() const {
    return json::parse(contents_of(dir / "out/default/stats.json"));
  }

  TempDir dir;
  Words readelf = {"-i", benchmarks()[0].seeds, "--", "readelf", "-a", "@@"};
};

TEST_CASE_FIXTURE(Campaign, "--seed with --execs gives the same corpus twice") {
  const Words words = Words{"--seed", "1", "--execs", "20000"} + readelf;
  REQUIRE(run_command(command(words)).status == 0);
  fs::rename(dir / "out", dir / "first");
  REQUIRE(run_command(command(words)).status == 0);
  const Words corpus = contents_in(dir / "out/default/queue");
  CHECK(corpus.size() > 100);
  CHECK((corpus == contents_in(dir / "first/default/queue")));
  CHECK(stats()["execs"] == 20000);
  CHECK(stats()["stability"] == 100);
}

TEST_CASE_FIXTURE(Campaign, "an afl-fuzz command line works, and its idle flags are named") {
  const std::string dictionary = dir.write("elf.dict", "\xef\xbb\xbfmagic=\"\\x7fELF\"\r\n\r\n");
  const Finished result = run_command({program("braid"),
                                       "fuzz",
                                       "-Q",
                                       "-m",
                                       "none",
                                       "-t",
                                       "1000+",
                                       "-c",
                                       "0",
                                       "-l",
                                       "2AT",
                                       "-pexplore",
                                       "-D",
                                       "-T",
                                       "banner",
                                       "-x",
                                       dictionary,
                                       "-M",
                                       "main",
                                       "-s",
                                       "5",
                                       "-E",
                                       "2000",
                                       "-V",
                                       "600",
                                       "-G",
                                       "4096",
                                       "-e",
                                       "o",
                                       "-i",
                                       benchmarks()[0].seeds,
                                       "-o",
                                       dir / "out",
                                       "readelf",
                                       "-a",
                                       "@@"});
  CHECK(result.status == 0);
  CHECK(contains(result.err, "-c is ignored"));
  CHECK(contains(contents_of(dir / "out/main/fuzzer_stats"), "execs_done        : 2000\n"));
  CHECK(files_in(dir / "out/main/queue").size() > 10);
}

TEST_CASE_FIXTURE(Campaign, "a crash is found, repeats natively, and replays") {
  const std::string dictionary = dir.write("words.dict", "\"\\x3a\\x38\\x5c\\xf5\"\n");
  const Words target = challenge("fd_leak").command;
  REQUIRE(run_command(command(Words{"--seed", "1", "--execs", "200000", "--until-crash", "--dict",
                                    dictionary, "--"} +
                              target))
              .status == 0);
  const Words crashes = contents_in(dir / "out/default/crashes");
  REQUIRE(crashes.size() == 1);
  CHECK(native_ending(target, crashes[0]) == "crash 6");
  CHECK(
      run_command(Words{program("braid"), "run", "-i", dir / "out/default/crashes", "--"} + target)
          .out.starts_with("crash SIGABRT"));
}

TEST_CASE_FIXTURE(Campaign,
                  "a crash that does not repeat is flaky, and unstable edges are masked") {
  REQUIRE(run_command(command({"--seed", "1", "--execs", "30000", "--allow-write", dir.path(), "--",
                               target("fickle"), "@@", dir.write("counter", "")}))
              .status == 0);
  CHECK(stats()["crashes"] == 0);
  REQUIRE(stats()["flaky"] == 1);
  CHECK(contents_in(dir / "out/default/flaky")[0].starts_with('X'));
  CHECK(stats()["unstable_edges"] > 0);
  CHECK(stats()["stability"] < 100);
  CHECK(stats()["entries"] < 6);
}

TEST_CASE_FIXTURE(Campaign, "Ctrl-C stops a campaign, and the same command resumes it") {
  Command first(command(Words{"--seed", "1"} + readelf));
  REQUIRE(eventually([&] {
    return fs::exists(dir / "out/default/stats.json") &&
           files_in(dir / "out/default/queue").size() > 20;
  }));
  kill(first.pid(), SIGINT);
  REQUIRE(first.wait().status == 0);
  const json before = stats();
  const auto names = files_in(dir / "out/default/queue");

  const Finished second = run_command(command(Words{"--seed", "2", "--execs", "5000"} + readelf));
  CHECK(contains(second.err, "resuming from"));
  CHECK(stats()["execs"] == before["execs"].get<int>() + 5000);
  CHECK(stats()["edges"] >= before["edges"]);
  CHECK(std::ranges::includes(files_in(dir / "out/default/queue"), names));
}

TEST_CASE_FIXTURE(Campaign,
                  "Ctrl-C does not wait for a run that hangs, and a killed fuzzer leaves nothing") {
  const std::string marker = dir / "marker";
  for (const int signal : {SIGINT, SIGKILL}) {
    Command fuzzer(command({"--timeout", "3600000", "-i", dir.write("seed", "block"), "--",
                            target("endings"), "@@", marker}));
    REQUIRE(eventually([&] { return processes_with(marker).size() == 3; }));
    kill(fuzzer.pid(), signal);
    CHECK(fuzzer.wait().status == (signal == SIGINT ? 0 : -SIGKILL));
    CHECK(eventually([&] { return processes_with(marker).empty(); }));
  }
}

}  // namespace
}  // namespace braid::test
