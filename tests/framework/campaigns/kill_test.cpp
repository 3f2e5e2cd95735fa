// What a campaign leaves when it cannot end in good order.
#include <unistd.h>

#include <csignal>
#include <set>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <braid/base/random.hpp>
#include <braid/base/text.hpp>

#include "campaign.hpp"
#include "support/marks.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

struct Killed : RecordsCampaign {
  // Every entry and crash that the campaign has told anyone of, and the files that were there.
  void note_what_is_announced() {
    for (const std::string& line : split(log(), "\n")) {
      if (contains(line, "/crashes/id:")) announced.insert(line.substr(line.find(out.native())));
    }
    for (const char* instance : {"default", "default-2"}) {
      if (!fs::exists(out / instance / "stats.json")) continue;
      CHECK(files_in(out / instance / "queue").size() >= figure("/entries", instance));
      CHECK(files_in(out / instance / "crashes").size() >= figure("/crashes", instance));
    }
    if (!fs::exists(out / "default/journal")) return;
    const std::string journal = contents_of(out / "default/journal");
    for (const std::string& line : split(journal.substr(0, journal.rfind('\n') + 1), "\n")) {
      const Words words = split(line, " ");
      if (words.size() != 4 || words[1] != "found") continue;
      announced.insert(out / (words[2] == "1" ? "default" : "default-2") / "queue" / words[3]);
    }
  }

  void check_that_all_is_whole(const std::string& instance) const {
    const fs::path folder = out / instance;
    const Finished replay = run_command(
        {program("braid"), "run", "--json", "-i", folder / "queue", "--", records, "@@"});
    REQUIRE_MESSAGE(replay.status == 0, replay.err);
    const json report = json::parse(replay.out);
    int number = 0;
    for (const json& entry : report["inputs"]) {
      const std::string name = entry["name"];
      CHECK(std::stoi(name.substr(3)) == number++);
      CHECK(entry["outcome"] == "exit");
      if (name.ends_with("+cov")) CHECK_MESSAGE(entry["new_edges"] > 0, name);
    }
    for (const fs::path& crash : files_in(folder / "crashes")) {
      CHECK(run_command({records, crash}).status == -SIGSEGV);
    }
  }

  std::set<std::string> announced;
};

TEST_CASE_FIXTURE(Killed, "a campaign that is killed at 50 random moments loses nothing" * slow() *
                              two_cores()) {
  const std::string seed = dir.write("seed", std::string(200, 'x'));  // Long enough to be trimmed.
  Random random(8);
  for (int round = 0; round < 50; ++round) {
    CAPTURE(round);
    dir.write("log", "");
    Command fuzzer(
        command({"-i", seed, "--seed", std::to_string(round), "-j", random.one_in(3) ? "2" : "1"}));
    // Most of the moments are in the fuzzing, however long a busy machine takes to get there.
    const bool while_starting = random.one_in(5);
    if (!while_starting) REQUIRE(eventually([&] { return contains(log(), "results go to"); }));
    usleep(static_cast<useconds_t>(random.below(while_starting ? 80'000 : 200'000)));
    kill(fuzzer.pid(), SIGKILL);
    REQUIRE_MESSAGE(fuzzer.wait().status == -SIGKILL, log());
    REQUIRE(eventually([&] { return nothing_runs(); }));

    CHECK_MESSAGE(!contains(log(), "skipped"), log());
    // The kernel can end a write between two pages, which only the files that grow can show.
    for (const char* file : {"'state'", "stats.json", "target.json"}) {
      CHECK_MESSAGE(!contains(log(), std::string(file) + " is damaged"), log());
    }
    note_what_is_announced();
    for (const std::string& file : announced) REQUIRE_MESSAGE(fs::exists(file), file);
  }

  CHECK(contains(fuzz({"-i", "-", "-j", "2", "--execs", "20000"}), "resuming from"));
  CHECK(files_in(queue).size() > 100);
  CHECK(figure("/crashes") + figure("/crashes", "default-2") > 0);
  check_that_all_is_whole("default");
  check_that_all_is_whole("default-2");
}

TEST_CASE_FIXTURE(Killed, "a full disk stops the campaign, and it resumes where there is room" *
                              two_cores()) {
  std::string jobs;
  SUBCASE("alone") { jobs = "1"; }
  SUBCASE("under -j") { jobs = "2"; }
  // The small disk exists only within the namespace, so what is on it is copied out.
  const std::string script = R"(mount -t tmpfs -o size=600k none "$0" || exit 99
                                "$@"; status=$?; cp -a "$0" "$0.kept"; exit $status)";
  fs::create_directory(out);
  const Finished full = run_command(Words{"unshare", "-rm", "sh", "-c", script, out} +
                                    command({"--seed", "1", "--execs", "2000000", "-j", jobs}));
  REQUIRE_MESSAGE(full.status == 1, full.err, log());
  CHECK(count_in(log(), "braid fuzz: there is no more room in") == 1);
  CHECK(contains(log(), "No space left on device"));
  fs::rename(dir / "out.kept", out);

  note_what_is_announced();
  for (const std::string& file : announced) CHECK_MESSAGE(fs::exists(file), file);
  CHECK(figure("/entries") > 10);
  CHECK_FALSE(fs::exists(out / "default/.draft"));
  check_that_all_is_whole("default");
  const std::string resumed = fuzz({"--execs", "1000"});
  CHECK(contains(resumed, "resuming from"));
  CHECK_FALSE(contains(resumed, "stats.json is damaged"));
  CHECK_FALSE(contains(resumed, "plot_data is damaged"));
}

TEST_CASE_FIXTURE(Killed, "a limit on the size of files is a full disk too") {
  // Only the state outgrows it.
  const Finished limited = run_command(Words{"prlimit", "--fsize=1000000"} +
                                       command({"--seed", "1", "--execs", "5000"}));
  CHECK(limited.status == 1);
  CHECK_MESSAGE(contains(log(), "(File too large); the results so far are kept"), log());
  CHECK(figure("/entries") == files_in(queue).size());
  CHECK_FALSE(contains(fuzz({"--execs", "1"}), "damaged"));
}

}  // namespace
}  // namespace braid::test
