// Whatever ends a campaign, no crash that a run has hit is lost, and none is invented.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>

#include <doctest/doctest.h>

#include <braid/base/random.hpp>

#include "campaign.hpp"
#include "support/marks.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

const std::string all_stages = "havoc,input-to-state,grey-concolic,tracer";

struct Marked : RecordsCampaign {
  void begin_afresh(const std::string& build) {
    for (const fs::path& folder : {out, marks}) {
      fs::remove_all(folder);
      fs::create_directory(folder);
    }
    fs::copy_file(target(build), records, fs::copy_options::overwrite_existing);
    arguments = {"@@", marks};
  }

  [[nodiscard]] std::set<int> hit() const {
    std::set<int> bugs;
    for (const fs::path& mark : files_in(marks)) bugs.insert(std::stoi(mark.filename()));
    return bugs;
  }

  [[nodiscard]] std::set<int> saved() const {
    std::set<int> bugs;
    for (const char* instance : {"default", "default-2"}) {
      for (const auto& [name, input] : snapshot_of(out / instance / "crashes")) {
        bugs.insert(static_cast<std::uint8_t>(input.at(0)) % 64);
      }
    }
    return bugs;
  }

  void end_with(int signal, const Words& flags) {
    Command fuzzer(command(flags));
    const std::size_t enough = 1 + random.below(20);
    REQUIRE_MESSAGE(eventually([&] { return hit().size() >= enough; }), log());
    usleep(static_cast<useconds_t>(random.below(3000)));
    if (random.one_in(3)) {
      // A target that is stopped while it starts is refused.
      const bool has_second = *(std::ranges::find(flags, "-j") + 1) == "2";
      if (has_second) REQUIRE(eventually([&] { return fs::exists(out / "default-2/stats.json"); }));
      starve_of_time(fuzzer.pid());
    }
    kill(fuzzer.pid(), signal);
    REQUIRE_MESSAGE(fuzzer.wait().status == (signal == SIGKILL ? -SIGKILL : 0), log());
  }

  // Holds the target up for longer than its time limit.
  void starve_of_time(pid_t fuzzer) const {
    std::vector<pid_t> processes = processes_with(records);
    std::erase(processes, fuzzer);
    for (const int signal : {SIGSTOP, SIGCONT}) {
      for (const pid_t process : processes) kill(process, signal);
      if (signal == SIGSTOP) usleep(150'000);
    }
  }

  // The small disk exists only within the namespace, so what is on it is copied out.
  void starve_of_room(const Words& flags) {
    const std::string script = R"(mount -t tmpfs -o size=$1k none "$0" || exit 99; shift
                                  "$@"; status=$?; cp -a "$0" "$0.kept"; exit $status)";
    const std::string size = std::to_string(80 + 4 * random.below(30));
    const Finished full =
        run_command(Words{"unshare", "-rm", "sh", "-c", script, out, size} + command(flags));
    REQUIRE_MESSAGE(full.status == 1, full.err, log());
    fs::rename(dir / "out.kept", out);
  }

  fs::path marks = dir / "marks";
  Random random{14};
};

TEST_CASE_FIXTURE(Marked, "every bug that a run has hit is saved after a stop, a kill or starving" *
                              slow() * two_cores()) {
  const std::string seed = dir.write("seed", "ab");
  for (int round = 0; round < 32; ++round) {
    CAPTURE(round);
    const bool native = random.one_in(4);
    begin_afresh(native ? "campaign_marks_afl" : "campaign_marks");
    const Words common = {
        "-i", seed, "--allow-write", marks, "-j", random.one_in(4) ? "2" : "1", "--timeout", "100"};
    const Words flags = common + Words{"--seed", std::to_string(round)};
    constexpr std::array signals = {SIGKILL, SIGINT, SIGKILL};
    round % 4 < 3 ? end_with(signals.at(static_cast<std::size_t>(round % 4)), flags)
                  : starve_of_room(flags);
    REQUIRE(eventually([&] { return nothing_runs(); }));

    const std::set<int> before = hit();
    // With the stages off, only the spool can bring a crash back.
    fuzz(common + Words{"--disable", native ? "havoc" : all_stages, "--execs", "20"});
    CHECK_MESSAGE(std::ranges::includes(saved(), before), log());
    CHECK(snapshot_of(out / "default/flaky").empty());
  }
}

struct WithLibrary : RecordsCampaign {
  WithLibrary() {
    fs::copy_file(target("campaign_library_user"), records, fs::copy_options::overwrite_existing);
    fs::copy_file(target("libcampaign_1.so"), library);
    dir.write("seeds/a", "a");
  }

  // Calls `change` in the midst of a campaign, and waits until that has named the file.
  int fuzz_while(const std::function<void()>& change, const std::string& file, bool goes_on) const {
    Command fuzzer(command({"-i", dir / "seeds"}));
    REQUIRE(eventually([&] { return contains(log(), "crash (SIGSEGV)"); }));
    change();
    REQUIRE_MESSAGE(eventually([&] { return contains(log(), "'" + file + "' has been"); }), log());
    if (goes_on) kill(fuzzer.pid(), SIGINT);
    return fuzzer.wait().status;
  }

  void check_that_nothing_is_invented() const {
    for (const auto& [name, input] : snapshot_of(out / "default/crashes")) CHECK(input[0] == '!');
    CHECK(snapshot_of(out / "default/flaky").empty());
  }

  std::string library = dir / "libcampaign.so";
};

TEST_CASE_FIXTURE(WithLibrary, "a library that is written over ends the campaign, which resumes") {
  const auto copy = [&] { dir.write("libcampaign.so", contents_of(target("libcampaign_2.so"))); };
  CHECK(fuzz_while(copy, library, false) == 1);
  CHECK(contains(fuzz({"--execs", "500"}), "libcampaign.so' differs"));
  CHECK_FALSE(contains(fuzz({"--execs", "500"}), "changed"));
  check_that_nothing_is_invented();
}

TEST_CASE_FIXTURE(WithLibrary, "a file that is replaced or removed is named, and fuzzing goes on") {
  SUBCASE("the library") {
    fs::copy_file(target("libcampaign_2.so"), dir / "new");
    CHECK(fuzz_while([&] { fs::rename(dir / "new", library); }, library, true) == 0);
  }
  SUBCASE("the program") {
    CHECK(fuzz_while([&] { fs::remove(records); }, records, true) == 0);
  }
  check_that_nothing_is_invented();
}

TEST_CASE_FIXTURE(RecordsCampaign,
                  "-j gives one verdict, and time that runs out early is an error") {
  const Words flags = {"-j", "2", "--execs", "100", "--fail-on-findings"};
  fuzz(flags + Words{"-i", dir.write("good", "a"), "--disable", all_stages});
  CHECK(contains(fuzz(flags + Words{"-i", dir.write("bad", solved_record(7))}, 3), "finding"));
  CHECK(contains(fuzz({"--time", "0"}, 1), "nothing was fuzzed"));
  CHECK(contains(fuzz({"--time", "0", "-j", "2"}, 1), "nothing was fuzzed"));
}

}  // namespace
}  // namespace braid::test
