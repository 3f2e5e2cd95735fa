// Acting on a campaign's findings with triage, run, tmin, cmin and report, as a user does.
#include <csignal>
#include <set>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/targets.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// A campaign of one run on ./t, to which tests add findings.
class Campaign {
 public:
  explicit Campaign(const std::string& build, const Words& flags = {}) {
    install(build);
    const Finished fuzzed = braid(
        Words{"fuzz", "-i", dir.write("seed", "."), "-o", "out", "--no-affinity", "--execs", "1"} +
        flags + Words{"--", "./t"});
    REQUIRE_MESSAGE(fuzzed.status == 0, fuzzed.err);
  }

  void install(const std::string& build) const {
    fs::remove(dir / "t");
    fs::copy_file(target("rebuilt/" + build), dir / "t");
  }

  std::string add(const std::string& folder, const std::string& input) const {
    return dir.write("out/default/" + folder + "/" + input, input);
  }

  [[nodiscard]] Finished braid(const Words& words) const {
    return run_command(Words{program("braid")} + words, dir.path());
  }

  [[nodiscard]] json triage(const Words& flags = {}) const {
    const Finished finished = braid(Words{"triage", "out", "--json"} + flags);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return json::parse(finished.out);
  }

  TempDir dir;
};

Finished elsewhere(const Words& words) { return run_command(words, "/"); }
Finished paste(const json& command) { return elsewhere({"sh", "-c", command}); }

TEST_CASE("a CI job fails on a new bug, and only then, after a rebuild too") {
  for (const auto& [before, after] : {std::pair{"x86_64/before.stripped", "x86_64/after.stripped"},
                                      {"afl/before", "afl/after"}}) {
    INFO(std::string(before));
    const Campaign campaign(before);
    CHECK(campaign.braid({"triage", "out", "--fail-on-findings"}).status == 0);
    const std::string old_bug = campaign.add("crashes", "f");
    CHECK(campaign.braid({"triage", "out", "--fail-on-findings"}).status == 3);
    CHECK(campaign.braid({"run", "-i", "out", "--fail-on-findings"}).status == 3);
    campaign.dir.write("known.json", campaign.triage().dump());

    campaign.install(after);
    const Words ci = {"--fail-on-findings", "--known", "known.json"};
    const auto statuses = [&](const std::string& seed) {
      const Words fuzz = {"fuzz", "-i", seed, "-o", seed + ".out", "--execs", "1", "--no-affinity"};
      return std::vector{campaign.braid(Words{"triage", "out"} + ci).status,
                         campaign.braid(Words{"run", "-i", "out"} + ci).status,
                         campaign.braid(fuzz + ci + Words{"--", "./t"}).status};
    };
    campaign.dir.write("old/harmless", ".");
    campaign.dir.write("old/bug", "f");
    CHECK(statuses("old") == std::vector{0, 0, 0});
    const Words again = {"fuzz", "-i", "old", "-o", "again", "--execs", "1", "--no-affinity"};
    CHECK(contains(campaign.braid(again + ci + Words{"--", "./t"}).err, "known, so it does not"));
    CHECK(contains(campaign.braid(Words{"triage", "out"} + ci).out, "1 group (1 known)"));

    campaign.add("crashes", "F");
    campaign.dir.write("new/harmless", ".");
    campaign.dir.write("new/bug", "F");
    CHECK(statuses("new") == std::vector{3, 3, 3});
    for (const json& group : campaign.triage({"--known", "known.json"})["groups"]) {
      CHECK(group["known"] == (group["input"] == old_bug));
    }
  }
}

TEST_CASE("a known hang does not excuse a crash that the emulator is too slow to reach") {
  const Campaign campaign("afl/stalls", {"--timeout", "200"});
  campaign.add("hangs", "h");
  campaign.dir.write("known.json", campaign.triage().dump());
  campaign.add("crashes", "c");
  campaign.dir.write("in/harmless", ".");
  campaign.dir.write("in/bug", "c");
  const Words ci = {"--fail-on-findings", "--known", "known.json"};
  const auto statuses = [&](const std::string& out) {
    const Words fuzz = {"fuzz",          "-i",        "in", "-o", out, "--execs", "2",
                        "--no-affinity", "--timeout", "200"};
    return std::vector{campaign.braid(Words{"triage", "out"} + ci).status,
                       campaign.braid(Words{"run", "-i", "out"} + ci).status,
                       campaign.braid(fuzz + ci + Words{"--", "./t"}).status};
  };
  CHECK(statuses("first") == std::vector{3, 3, 3});
  campaign.dir.write("known.json", campaign.triage().dump());
  CHECK(statuses("second") == std::vector{0, 0, 0});
}

TEST_CASE("an input that leaves a known hang's loop is not taken for that hang") {
  const Campaign campaign("afl/stalls", {"--timeout", "200"});
  campaign.add("hangs", "h");
  campaign.add("hangs", "l");
  const json found = campaign.triage();
  CHECK(found["hangs"].size() == 1);
  CHECK(found["groups"].size() == 1);
}

TEST_CASE("a finding that happens only natively is not called gone") {
  const Campaign campaign("afl/stalls", {"--timeout", "200"});
  campaign.add("crashes", "k");
  campaign.add("hangs", "s");
  campaign.add("oom", "m");
  const json found = campaign.triage()["unrepeated"];
  REQUIRE(found.size() == 3);
  CHECK(found[0]["ending"] == "exit 0, but natively SIGSEGV in a child");
  CHECK(found[1]["ending"] == "exit 0, but natively timeout");
  CHECK(found[2]["ending"] == "exit 0, but natively out of memory");
  for (const json& each : found) CHECK(each.value("known", true) == false);
}

TEST_CASE("a sanitizer's report repeats natively even if a handler catches its abort") {
  const Campaign campaign("afl/stalls.sanitized", {"--timeout", "20000"});
  campaign.add("crashes", "o");
  CHECK(campaign.triage()["groups"].at(0)["repeats_natively"] == true);
}

TEST_CASE("triage and run judge what a killed campaign has left in its spool") {
  const Campaign campaign("x86_64/failures");
  const auto statuses = [&] {
    return std::vector{campaign.braid({"triage", "out", "--fail-on-findings"}).status,
                       campaign.braid({"run", "-i", "out", "--fail-on-findings"}).status};
  };
  const auto put_in_flight = [&](char input) {
    std::string file(17, 0);
    file[0] = 17;
    file[8] = 1;
    file[16] = input;
    campaign.dir.write("out/default/spool/.in-flight", file);
  };
  put_in_flight('.');
  CHECK(statuses() == std::vector{0, 0});
  CHECK(campaign.triage()["unrepeated"].empty());
  put_in_flight('a');
  CHECK(statuses() == std::vector{3, 3});
  CHECK(contains(campaign.braid({"triage", "out"}).out, ".in-flight: SIGABRT"));
  put_in_flight('.');
  campaign.dir.write("out/default/spool/id:000000,sig:06,op:havoc", "a");
  CHECK(statuses() == std::vector{3, 3});
  CHECK(campaign.triage()["groups"].size() == 1);
}

TEST_CASE("a saved finding that cannot be run fails a CI job, and one that is fixed does not") {
  const Campaign campaign("x86_64/failures", {"--max-len", "4"});
  campaign.add("crashes", "fine");
  CHECK(campaign.braid({"triage", "out", "--fail-on-findings"}).status == 0);
  campaign.add("crashes", "a, but too long");
  CHECK(campaign.braid({"triage", "out", "--fail-on-findings"}).status == 1);
}

TEST_CASE("each kind of crash has its name, its last words and a command that repeats it") {
  const Campaign campaign("x86_64/failures", {"--crash-exit-code", "42"});
  for (const char* input : {"a", "c", "e"}) campaign.add("crashes", input);
  const json found = campaign.triage();
  std::map<std::string, json> by_input;
  for (const json& group : found["groups"]) {
    by_input[fs::path(group["input"].get<std::string>()).filename()] = group;
  }
  REQUIRE(by_input.size() == 3);
  const std::string words = by_input["a"]["last_words"];
  CHECK(contains(words, "about to \\x1b[2J check\n"));
  CHECK(contains(words, "Assertion `input[0] != 'a'' failed."));
  CHECK(by_input["a"]["package"].is_null());

  CHECK(by_input["c"]["in_child"] == true);
  CHECK(by_input["c"]["function"] == "fault");
  CHECK(contains(paste(by_input["c"]["command"]).out, "crash SIGSEGV in a child"));

  CHECK(by_input["e"]["finding"] == "exit-status");
  CHECK(by_input["e"]["repeats_natively"] == true);
  CHECK(paste(by_input["e"]["command"]).status == 42);
  CHECK(contains(paste(by_input["e"]["emulator_command"]).out, "crash exit status 42"));
  CHECK_FALSE(contains(by_input["e"]["emulator_command"].get<std::string>(), "--memory"));

  const json runs = json::parse(campaign.braid({"run", "-i", "out/default/crashes", "--json"}).out);
  CHECK(runs["inputs"][2]["outcome"] == "crash");
  CHECK(runs["inputs"][2]["finding"] == "exit-status");
  CHECK(runs["inputs"][2]["status"] == 42);
}

TEST_CASE("a sanitizer's report is shown with the names of its frames") {
  const Campaign campaign("x86_64/failures.sanitized", {"--timeout", "20000"});
  campaign.add("crashes", "o");
  const json group = campaign.triage()["groups"].at(0);
  CHECK(group["finding"] == "sanitizer");
  const std::string report = group["last_words"];
  CHECK(contains(report, "AddressSanitizer: heap-buffer-overflow"));
  CHECK(contains(
      report, " in main at " BRAID_SOURCE_DIR "/tests/executors/fingerprints/targets/failures.c:"));
  CHECK_FALSE(contains(report, "Shadow byte"));
  CHECK(group["repeats_natively"] == true);
  const int status = paste(group["command"]).status;
  CHECK((status == 128 + SIGABRT || status == -SIGABRT));
}

TEST_CASE("hangs are grouped by their loop or their blocking call") {
  const Campaign campaign("x86_64/failures", {"--timeout", "500"});
  for (const char* input : {"b", "hx", "hy", "hz"}) campaign.add("hangs", input);
  const json found = campaign.triage();
  CHECK(found["groups"].empty());
  std::multiset<std::string> functions;
  for (const json& group : found["hangs"]) {
    functions.insert(group["function"].get<std::string>());
    CHECK(group["finding"] == "hang");
    CHECK(group["repeats_natively"] == true);
  }
  CHECK(std::set(functions.begin(), functions.end()) ==
        std::set<std::string>{"spin", "wait_for_ever"});
  CHECK(functions.size() <= 3);  // The compiler may give each way a loop of its own.
}

TEST_CASE("exhausted memory is put down to the function that asks for it") {
  const Campaign campaign("x86_64/failures", {"--timeout", "60000"});
  campaign.add("oom", "m");
  const json found = campaign.triage();
  REQUIRE(found["out_of_memory"].size() == 1);
  CHECK(found["out_of_memory"][0]["function"] == "hoard");
}

TEST_CASE("a crash in a Debian package's program names the package and its version") {
  const TempDir dir;
  const Words braid = {program("braid")};
  REQUIRE(
      run_command(braid + Words{"fuzz", "-i", dir.write("seed", "0\n"), "-o", "out", "--execs", "1",
                                "--no-affinity", "--", "dash", "-c", "read x; kill -$x $$"},
                  dir.path())
          .status == 0);
  dir.write("out/default/crashes/abort", "6\n");
  const json group =
      json::parse(run_command(braid + Words{"triage", dir / "out", "--json"}).out)["groups"].at(0);
  CHECK(group["package"] == "dash");
  const std::string version = group.value("package_version", "");
  CHECK(run_command({"dpkg-query", "--show", "dash"}).out == "dash\t" + version + "\n");
}

TEST_CASE("run, tmin and cmin take the target from the campaign, from any directory") {
  const Campaign campaign("x86_64/failures", {"--env", "KEY=1", "--crash-exit-code", "42"});
  campaign.dir.write("marker", "");
  const std::string crash = campaign.add("crashes", "v and more");
  const std::string status = campaign.add("crashes", "e and more");
  const Words braid = {program("braid")};
  CHECK(contains(elsewhere(braid + Words{"run", "-i", crash}).out, "crash SIGSEGV"));
  CHECK(contains(elsewhere(braid + Words{"run", "-i", crash, "--cwd", "usr"}).out, "exit 0"));
  CHECK(elsewhere(braid + Words{"run", "-i", campaign.dir / "seed"}).status == 2);

  for (const auto& [input, essence] : {std::pair{crash, "v"}, {status, "e"}}) {
    CHECK(elsewhere(braid + Words{"tmin", "-i", input, "-o", campaign.dir / essence}).status == 0);
    CHECK(contents_of(campaign.dir / essence) == essence);
  }
  const Words cmin = {"cmin", "-C", "-i", campaign.dir / "out", "-o", campaign.dir / "few"};
  CHECK(elsewhere(braid + cmin).status == 0);
  CHECK(files_in(campaign.dir / "few").size() == 2);
}

TEST_CASE("a pasted command passes a variable by name, and never holds its value") {
  setenv("KEY", "a-secret-value", 1);
  const Campaign campaign("x86_64/failures", {"--env", "KEY"});
  campaign.dir.write("marker", "");
  campaign.add("crashes", "v");
  const json found = campaign.triage();
  CHECK_FALSE(contains(found.dump(), "a-secret-value"));
  CHECK(contains(paste(found["groups"].at(0)["emulator_command"]).out, "crash SIGSEGV"));
  unsetenv("KEY");
}

TEST_CASE("output that cannot be written is an error in every command") {
  const Campaign campaign("x86_64/failures");
  campaign.add("crashes", "a");
  for (const std::string arguments :
       {"--version > /dev/full", "--help > /dev/full", "run -i out --json > /dev/full",
        "triage out > /dev/full", "report out -o /dev/full", "cov out --format drcov -o /dev/full",
        "tmin -i out/default/crashes/a -o /dev/full", "cmin -i out -o few > /dev/full",
        "trace -i seed -- ./t > /dev/full", "trace -i seed --smt2 /dev/full -- ./t"}) {
    const Finished finished =
        run_command({"sh", "-c", "\"$0\" " + arguments, program("braid")}, campaign.dir.path());
    INFO(arguments, ": ", finished.err);
    CHECK(finished.status == 1);
    CHECK(contains(finished.err, "No space left"));
  }
}

TEST_CASE("an interrupted run is no success") {
  const Campaign campaign("x86_64/failures");
  const std::string ready = campaign.dir / "ready";
  Command run({"sh", "-c", "exec \"$0\" run -i \"$1\" --repeat 999999999 --show-output 2> ready",
               program("braid"), campaign.add("crashes", "a")},
              campaign.dir.path());
  REQUIRE(
      eventually([&] { return fs::exists(ready) && contains(contents_of(ready), "Assertion"); }));
  kill(run.pid(), SIGINT);
  CHECK(run.wait().status == 1);
}

}  // namespace
}  // namespace braid::test
