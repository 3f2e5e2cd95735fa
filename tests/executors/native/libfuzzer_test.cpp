// A harness under the command lines of libFuzzer, beside the real one.
#include <doctest/doctest.h>

#include "executors/native/native_campaign.hpp"

namespace braid::test {
namespace {

struct AsLibFuzzer : NativeCampaign {
  AsLibFuzzer() { std::filesystem::create_directory(dir / "tmp"); }

  Finished run(const std::string& harness, const Words& words) const {
    return run_command(
        Words{"env", "HANGS=1", "LEAKS=1", "TMPDIR=" + (dir / "tmp"), target(harness)} + words,
        dir.path());
  }

  // Those in the working directory whose names start so.
  [[nodiscard]] Words artifacts(std::string_view prefix) const {
    Words contents;
    for (const auto& file : files_in(dir.path())) {
      if (file.filename().native().starts_with(prefix)) contents.push_back(contents_of(file));
    }
    return contents;
  }
};

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: each finding has its exit status and its artifact") {
  for (const auto& [order, kind] : {std::pair<std::string, std::string>{"abrt", "crash"},
                                    {"segv", "crash"},
                                    {"exit", "crash"},
                                    {"over", "crash"},
                                    {"leak", "leak"},
                                    {"huge", "oom"},
                                    {"spin", "timeout"}}) {
    CAPTURE(order);
    const Words flags = {order == "spin" ? "-timeout=1" : "-timeout=200", "-rss_limit_mb=200",
                         "-error_exitcode=9", "-timeout_exitcode=8"};
    const std::string corpus = seeds({"fine", order});
    const int original = run("behaviours_libfuzzer", flags + Words{corpus + "/b"}).status;
    CHECK(original > 0);
    CHECK(run("behaviours_asan", flags + Words{corpus + "/b"}).status == original);
    const Finished fuzzer =
        run("behaviours_asan", flags + Words{"-artifact_prefix=" + order + "-", corpus});
    CHECK_MESSAGE(fuzzer.status == original, fuzzer.err);
    if (order == "over") CHECK(contains(fuzzer.err, "heap-buffer-overflow"));
    CHECK(artifacts((order + "-").append(kind).append("-")) == Words{order});
  }
  CHECK(files_in(dir / "tmp").empty());
}

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: a campaign can be triaged, and resumed") {
  const Words campaign = {"--no-affinity", "-o", "out", "--execs", "10"};
  run("behaviours_clang", campaign + Words{"-i", seeds({"fine", "abrt", "exit"}), "--", "word"});
  const Finished triage = run_command({program("braid"), "triage", "--json", dir / "out"});
  REQUIRE_MESSAGE(triage.status == 0, triage.err);
  const nlohmann::json groups = nlohmann::json::parse(triage.out).at("groups");
  CHECK(groups.size() == 2);
  for (const nlohmann::json& group : groups) {
    CHECK(group["function"] == "LLVMFuzzerTestOneInput");
    CHECK(group["repeats_natively"] == true);
  }

  // Without its state, a campaign compares itself with target.json.
  REQUIRE(std::filesystem::remove(dir / "out/state"));
  const Finished resumed = run("behaviours_clang", campaign + Words{"--", "word"});
  CHECK_FALSE(contains(resumed.out + resumed.err, "has changed"));
}

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: a leak still counts when it is triaged") {
  run("behaviours_asan", {"--no-affinity", "--env", "LEAKS=1", "-o", "out", "--execs", "10", "-i",
                          seeds({"fine", "leak"})});
  const Finished triage =
      run_command({program("braid"), "triage", "--fail-on-findings", dir / "out"});
  CHECK_MESSAGE(triage.status == 3, triage.out, triage.err);
}

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: -runs=0 runs the empty input and every corpus") {
  dir.write("other/bad", "abrt");
  CHECK(run("behaviours_clang", {"-runs=0", seeds({"fine"})}).status == 0);
  CHECK(run("behaviours_clang", {"-runs=0", "--no-affinity", "seeds", "other"}).status == 77);
  CHECK(run("behaviours_clang", {"-runs=0", "-max_len=3", "other"}).status == 0);
  for (const std::string runs : {"-runs=0", "-runs=5"}) {
    CHECK(run("behaviours_clang", {runs, "--env", "NOT_EMPTY=1", "seeds"}).status == 77);
  }
  CHECK(contents_of(dir / "crash-da39a3ee5e6b4b0d3255bfef95601890afd80709").empty());
  CHECK(artifacts("crash-").size() == 1);
}

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: a run of files heeds --fail-on-findings") {
  for (const std::string order : {"fine", "abrt", "over"}) {
    CHECK(run("behaviours_asan", {"--fail-on-findings", dir.write(order, order)}).status ==
          (order == "fine" ? 0 : 3));
  }
  const Finished refused =
      run("behaviours_asan", {"--known", dir.write("known.json", "{}"), "fine"});
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "--known needs"));
}

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: a harness's own mutator and crossover run") {
  const Words flags = {"-seed=1", "-runs=200000", seeds({"first seed", "second"})};
  CHECK(run("mutating", flags + Words{"--disable", "harness-mutator"}).status == 0);
  CHECK(run("mutating", flags).status == 77);
  CHECK(run_command(Words{"env", "CROSS=1", target("mutating")} + flags, dir.path()).status == 77);
  std::set<char> firsts;
  for (const std::string& crash : artifacts("crash-")) firsts.insert(crash[0]);
  CHECK(firsts == std::set{'!', '+'});
}

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: the first corpus grows, and the first crash ends it") {
  std::filesystem::create_directory(dir / "corpus");
  const Finished fuzzer =
      run("locks_clang", {"-seed=1", "-runs=500000", "corpus", seeds({std::string(64, '\0')})});
  CHECK_MESSAGE(fuzzer.status == 77, fuzzer.err);
  CHECK(artifacts("crash-").size() == 1);
  CHECK(files_in(dir / "corpus").size() > 5);
  CHECK(files_in(dir / "seeds").size() == 1);
}

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: a crash that needs an earlier run fails the job too") {
  CHECK(run("behaviours_clang", {"-runs=2", seeds({"arm!", "fire"})}).status == 77);
  CHECK(artifacts("flaky-") == Words{"fire"});
}

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: -fork passes over what it is told to") {
  const std::string corpus = seeds({"fine", "huge", "abrt", "segv"});
  const Words flags = {"-fork=1", "-runs=4", "-rss_limit_mb=200", corpus};
  CHECK(run("behaviours_asan", flags + Words{"-ignore_crashes=1"}).status == 77);
  CHECK(artifacts("crash-").size() == 2);
  CHECK(artifacts("oom-").size() == 1);
  CHECK(run("behaviours_asan", {"-merge=1", corpus}).status == 2);
}

TEST_CASE_FIXTURE(AsLibFuzzer, "libFuzzer: leaks can be switched off or suppressed") {
  const Words flags = {"-runs=2", seeds({"fine", "leak"})};
  CHECK(run("behaviours_asan", flags + Words{"-detect_leaks=0"}).status == 0);
  CHECK(run("behaviours_asan", flags + Words{"--env", "ASAN_OPTIONS=detect_leaks=0"}).status == 0);
  const std::string suppressions = dir.write("leaks.txt", "leak:behaviours_asan\n");
  CHECK(run("behaviours_asan", flags + Words{"--env", "LSAN_OPTIONS=suppressions=" + suppressions})
            .status == 0);
}

}  // namespace
}  // namespace braid::test
