// Beside the real afl-fuzz, afl-whatsup and afl-plot.
#include <algorithm>
#include <csignal>

#include <doctest/doctest.h>

#include "campaign.hpp"
#include "support/marks.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

const Words only_imports = {"--disable", "havoc,input-to-state,grey-concolic,tracer"};

struct BesideAfl : RecordsCampaign {
  // It imports once, at its start.
  void afl_fuzz(const Words& flags) const {
    const Finished afl = run_command(
        Words{"env", "AFL_IMPORT_FIRST=1", "AFL_SKIP_CPUFREQ=1", "AFL_NO_AFFINITY=1", "AFL_NO_UI=1",
              "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1", "AFL_AUTORESUME=1", "afl-fuzz", "-i",
              seeds, "-o", out, "-s", "1", "-t", "5000", "-E", "600"} +
        flags + Words{"--", target("campaign_records_afl"), "@@"});
    REQUIRE_MESSAGE(afl.status == 0, afl.out, afl.err);
  }

  [[nodiscard]] bool queue_has(const std::string& instance, const std::string& input) const {
    return std::ranges::any_of(snapshot_of(out / instance / "queue"),
                               [&](const auto& file) { return file.second == input; });
  }

  std::string seeds = fs::path(dir.write("seeds/seed.rec", "seed")).parent_path();
};

TEST_CASE_FIXTURE(BesideAfl, "-M and -S sync both ways with afl-fuzz in the other role") {
  std::string ours;
  SUBCASE("as the main instance") { ours = "-M"; }
  SUBCASE("as a secondary") { ours = "-S"; }
  const std::string rare = dir.write("rare", solved_record(42));
  Command braid(command(Words{ours, "braid", "-i", rare} + only_imports));
  REQUIRE(eventually([&] { return has_begun("braid"); }));
  CHECK(fs::exists(out / "braid/is_main_node") == (ours == "-M"));

  afl_fuzz({ours == "-M" ? "-S" : "-M", "afl"});
  CHECK(count_named(out / "afl/queue", "sync:braid,src:000000") == 1);
  CHECK(eventually([&] { return count_named(out / "braid/queue", "sync:afl,") > 5; }));

  kill(braid.pid(), SIGTERM);
  CHECK(braid.wait().status == 0);
  CHECK_FALSE(fs::exists(out / "braid/is_main_node"));
}

TEST_CASE_FIXTURE(BesideAfl, "what afl-addseeds leaves is imported by one instance") {
  Words flags = {"-i", seeds};
  SUBCASE("without -M or -S") {}
  SUBCASE("as a named instance") { flags = flags + Words{"-S", "default"}; }
  SUBCASE("under -j") { flags = flags + Words{"-j", "2"}; }
  fuzz(flags + Words{"--execs", "2"});
  dir.write("out/addseeds/queue/id:000000,time:0,execs:0,orig:bug", solved_record(7));
  fuzz(flags + Words{"--execs", "200"} + only_imports);
  CHECK(count_named(out / "default/crashes", "sync:addseeds,src:000000") == 1);
  if (fs::exists(out / "default-2")) CHECK(files_in(out / "default-2/crashes").empty());
}

TEST_CASE_FIXTURE(BesideAfl, "-F imports a file that appears while the campaign runs") {
  Command braid(command(Words{"-M", "main", "-F", dir / "foreign", "-i", seeds, "--until-crash"} +
                        only_imports));
  REQUIRE(eventually([&] { return has_begun("main"); }));
  dir.write("foreign/any name", solved_record(7));
  REQUIRE(eventually([&] { return count_named(out / "main/crashes", "sync:foreign,") == 1; }));
  CHECK(braid.wait().status == 0);
}

TEST_CASE_FIXTURE(BesideAfl, "afl-fuzz misses nothing when entries are removed from the queue") {
  for (unsigned kind = 0; kind < 4; ++kind) {
    dir.write("rare/" + std::to_string(kind), solved_record(kind));
  }
  const Words flags = Words{"-S", "braid", "--execs", "1"} + only_imports;
  fuzz(flags + Words{"-i", dir / "rare"});
  const auto entries = files_in(out / "braid/queue");
  for (const std::size_t gone : {0U, 2U, 3U}) fs::remove(entries.at(gone));
  const std::string said = fuzz(flags + Words{"-i", dir.write("late", solved_record(100))});
  CHECK_FALSE(contains(said, "skipped"));
  CHECK(figure("/entries", "braid") == 2);

  afl_fuzz({"-M", "afl"});
  CHECK(count_named(out / "afl/queue", "sync:braid,src:000001") == 1);
  CHECK(count_named(out / "afl/queue", "sync:braid,src:000004") == 1);
}

TEST_CASE_FIXTURE(BesideAfl, "afl-whatsup and afl-plot read a -j campaign" * two_cores()) {
  Command braid(command({"-j", "2"}));
  REQUIRE(eventually([&] { return has_begun() && has_begun("default-2"); }));
  const Finished running = run_command({"env", "TERM=xterm", "afl-whatsup", out});
  CHECK_MESSAGE(contains(running.out, "Fuzzers alive : 2"), running.out);
  CHECK(running.status == 0);
  kill(braid.pid(), SIGINT);
  REQUIRE(braid.wait().status == 0);
  CHECK(fs::exists(out / "default-2/fuzzer_setup"));  // By which later releases find an instance.

  fuzz({"--execs", "2000"});
  const Finished ended = run_command({"env", "TERM=xterm", "afl-whatsup", "-d", "-s", out});
  const std::uint64_t crashes = figure("/crashes") + figure("/crashes", "default-2");
  CHECK_MESSAGE(contains(ended.out, "Crashes saved : " + std::to_string(crashes) + "\n"),
                ended.out);

  const Finished plot = run_command({"afl-plot", out / "default", dir / "plots"});
  REQUIRE_MESSAGE(plot.status == 0, plot.err);
  for (const char* picture : {"edges", "exec_speed", "high_freq", "low_freq"}) {
    CHECK(contents_of(dir / ("plots/" + std::string(picture) + ".png")).starts_with("\x89PNG"));
  }
}

TEST_CASE_FIXTURE(BesideAfl, "the output of afl-fuzz serves as seeds, and can be resumed") {
  afl_fuzz({});
  const Snapshot found = snapshot_of(queue);
  REQUIRE(found.size() > 5);
  dir.write("out/default/crashes/id:000000,sig:11", solved_record(7));
  fs::rename(out, dir / "afl");

  for (const char* given : {"afl", "afl/default", "afl/default/queue/"}) {
    fs::remove_all(out);
    const std::string said = fuzz({"-i", dir / given, "--execs", "1"});
    CHECK_MESSAGE(!contains(said, "skipped"), said);
    CHECK(files_in(queue).size() == found.size());
    for (const auto& [name, input] : found) CHECK(queue_has("default", input));
    CHECK(contains(contents_of(out / "default/target.json"), R"("extension": "rec")"));
  }

  out = dir / "afl";
  const std::string said = fuzz({"-i", "-", "--execs", "1"});
  CHECK_MESSAGE(contains(said, "resuming from " + std::to_string(found.size())), said);
  CHECK_FALSE(contains(said, "damaged"));
}

TEST_CASE_FIXTURE(BesideAfl,
                  "--execs ends a campaign that only waits for peers, in its own folder") {
  dir.write("out/peer/queue/id:000000", solved_record(3));
  const Finished eclipser =
      run_command(command_of({program("eclipser"), "-s", out, "-o", out, "--execs", "100000",
                              "--disable", "havoc,input-to-state,grey-concolic"}));
  REQUIRE_MESSAGE(eclipser.status == 0, log());
  CHECK(contains(log(), "nothing left to try"));
  CHECK(queue_has(".", solved_record(3)));
  // The peers can read its queue, and a walk that follows links comes to an end.
  CHECK(queue_has("out", solved_record(3)));
  CHECK(run_command({"find", "-L", out}).status == 0);
}

}  // namespace
}  // namespace braid::test
