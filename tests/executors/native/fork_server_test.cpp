// `braid run` and `braid fuzz` on programs that AFL++'s compilers have built.
#include <csignal>

#include <doctest/doctest.h>

#include "executors/native/native_campaign.hpp"

namespace braid::test {
namespace {

using nlohmann::json;

struct Afl : NativeCampaign {
  Finished run(const Words& inputs, const Words& words) const {
    return run_command(
        Words{program("braid"), "run", "--no-affinity", "--json", "-i", seeds(inputs)} + words);
  }

  // "exit 0, crash 11".
  std::string endings(const Words& inputs, const Words& words) {
    const Finished result = run(inputs, words);
    REQUIRE_MESSAGE(result.status == 0, result.err);
    report = json::parse(result.out);
    std::string all;
    for (const json& input : report["inputs"]) {
      all += (all.empty() ? "" : ", ") + input["outcome"].get<std::string>() + " " +
             input["code"].dump();
    }
    return all;
  }

  [[nodiscard]] Words fuzz(const Words& words) const {
    return Words{program("braid"), "fuzz", "--no-affinity", "--seed", "1", "-o", dir / "out"} +
           words;
  }

  json report;
};

TEST_CASE_FIXTURE(Afl, "fork server: each ending is told apart, and the next run is unharmed") {
  for (const Words& command : {Words{target("afl_plain"), "@@"}, Words{target("afl_plain")},
                               Words{target("afl_persistent"), "@@"},
                               Words{target("afl_persistent")}, Words{target("afl_shared")}}) {
    CAPTURE(command.front());
    // "se" would crash if it were followed by what is left of "segv".
    CHECK(endings({"fine", "segv", "se", "abrt", "exit", "fine", "spin", "wait", "fine"},
                  Words{"--timeout", "100", "--env", "HANGS=1", "--"} + command) ==
          "exit 0, crash 11, exit 0, crash 6, exit 3, exit 0, timeout 0, timeout 0, exit 0");
    CHECK(report["inputs"][5]["path"] == report["inputs"][0]["path"]);
    CHECK(report["inputs"][5]["work"] == report["inputs"][0]["work"]);
    CHECK(report["inputs"][1]["path"] != report["inputs"][0]["path"]);
  }
}

TEST_CASE_FIXTURE(Afl, "fork server: a persistent child goes on, unless the mode is fork") {
  CHECK(endings({"arm!", "fire"}, {target("afl_shared")}) == "exit 0, crash 6");
  CHECK(endings({"arm!", "fire"}, {"--executor-mode", "fork", target("afl_shared")}) ==
        "exit 0, exit 0");
}

TEST_CASE_FIXTURE(Afl, "fork server: a run that times out takes its children with it") {
  endings({"wait", "kids", "wait"},
          {"--timeout", "100", "--env", "HANGS=1", "--env", "KIDS=1", target("afl_plain"), "@@"});
  CHECK(report["inputs"][2]["path"] == report["inputs"][0]["path"]);
}

TEST_CASE_FIXTURE(Afl, "fork server: a target may remove its input") {
  CHECK(endings({"fine", "abrt"}, {"--env", "REMOVE=1", target("afl_plain"), "@@"}) ==
        "exit 0, crash 6");
}

TEST_CASE_FIXTURE(Afl,
                  "fork server: a sanitizer's report is a crash, whatever the user's options") {
  CHECK(endings({"fine", "over"}, {"--env", "ASAN_OPTIONS=abort_on_error=0", target("afl_asan")}) ==
        "exit 0, crash 6");
  CHECK(contains(run({"over"}, {"--show-output", target("afl_asan")}).err, "heap-buffer-overflow"));
}

TEST_CASE_FIXTURE(Afl, "fork server: a run is blamed only for the memory that it takes itself") {
  const Words limited = {"--memory", "16", "--timeout", "20000"};
  // Allocations fail, but not under a sanitizer, which needs its addresses.
  CHECK(endings({"fine", "grow"}, limited + Words{target("afl_shared")}) == "exit 0, crash 11");
  CHECK(endings({"fine", "grow"}, limited + Words{target("afl_asan")}) ==
        "exit 0, out-of-memory 0");
  endings({"fine"}, limited + Words{"--repeat", "200", "--env", "LEAK=1", target("afl_shared")});
  CHECK(report["inputs"][0]["consistent"] == true);
}

TEST_CASE_FIXTURE(Afl, "fork server: one that is killed is started again") {
  const Finished result = run({"boss", "abrt"}, {"--env", "ONCE=" + dir.write("once", ""),
                                                 "--allow-write", dir.path(), target("afl_plain")});
  CHECK(contains(result.err, "has been started again"));
  CHECK(json::parse(result.out)["inputs"][1]["outcome"] == "crash");
}

TEST_CASE_FIXTURE(Afl, "fork server: a target that is no use is refused, with its own words") {
  const Finished early = run({"fine"}, {"--env", "AT_START=fail", target("afl_shared"), "you"});
  CHECK(early.status == 2);
  CHECK(contains(early.err, "exited with status 4 before its fork server started"));
  CHECK(contains(early.err, "no licence for you"));

  const Finished deaf = run({"fine"}, {target("afl_plain"), "/dev/null"});
  CHECK(deaf.status == 2);
  CHECK(contains(deaf.err, "never read its input"));

  const Finished arguments = run({"fine"}, {"--fuzz-args", "4", target("afl_plain")});
  CHECK(arguments.status == 2);
  CHECK(contains(arguments.err, "-Q"));
}

TEST_CASE_FIXTURE(Afl,
                  "fork server: the target's own dictionary leads to crashes, in a large map") {
  const Finished result = run_command(fuzz({"-i", seeds({"fine"}), "--execs", "20000",
                                            "--until-crash", "--memory", "16", target("afl_lto")}));
  REQUIRE_MESSAGE(result.status == 0, result.err);
  CHECK(contains(result.err, "persistent, deferred start, input in shared memory"));
  CHECK(contents_in("crashes").size() == 1);
}

TEST_CASE_FIXTURE(Afl, "fork server: a campaign repeats, and keeps hangs and flaky crashes apart") {
  const std::string tokens = dir.write("dict", "\"wait\"\n\"arm!\"\n\"fire\"\n\"abrt\"\n");
  const Words command = fuzz({"-i", seeds({"fine"}), "-x", tokens, "-E", "1000", "--env", "HANGS=1",
                              target("afl_shared")});
  REQUIRE(run_command(command).status == 0);
  CHECK(orders_in("crashes") == Orders{"abrt"});
  CHECK(orders_in("hangs").contains("wait"));
  CHECK(orders_in("flaky").contains("fire"));
  const Words queue = contents_in("queue");
  std::filesystem::remove_all(results);
  REQUIRE(run_command(command).status == 0);
  CHECK((contents_in("queue") == queue));
}

TEST_CASE_FIXTURE(Afl, "fork server: -Q picks the emulator, with all the stages") {
  REQUIRE(run_command(fuzz({"-E", "50", "--", target("afl_plain"), "@@"})).status == 0);
  CHECK(stats()["parts"].contains("fork-server"));
  CHECK_FALSE(stats()["parts"].contains("grey-concolic"));
  REQUIRE(run_command(fuzz({"-Q", "-E", "50", "--", target("afl_plain"), "@@"})).status == 0);
  CHECK(stats()["parts"].contains("qemu"));
  CHECK(stats()["parts"].contains("grey-concolic"));
  CHECK(contains(run({"fine"}, {"-Q", target("afl_plain"), "@@"}).out, "\"exit\""));
}

TEST_CASE_FIXTURE(Afl, "fork server: a CmpLog build solves what the plain one cannot") {
  const auto campaign = [&](const std::string& cmplog) {
    std::filesystem::remove_all(dir / "out");
    const Finished fuzzer =
        run_command(fuzz({"-c", target(cmplog), "-i", seeds({std::string(64, '\0')}), "-E", "3000",
                          "--until-crash", "--", target("afl_magic"), "@@"}));
    REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
    return fuzzer.out + fuzzer.err;
  };
  campaign("afl_cmplog");
  CHECK(contents_in("crashes").size() == 1);
  CHECK(contains(campaign("afl_magic"), "build it with AFL_LLVM_CMPLOG=1"));
  CHECK(contents_in("crashes").empty());
}

TEST_CASE_FIXTURE(Afl, "fork server: nothing outlives a fuzzer that is killed") {
  const std::string mark = dir / "mark";
  Command fuzzer(fuzz(
      {"-i", seeds({"wait"}), "-t", "100000", "--env", "HANGS=1", target("afl_shared"), mark}));
  REQUIRE(eventually([&] { return processes_with(mark).size() == 3; }));
  kill(fuzzer.pid(), SIGKILL);
  fuzzer.wait();
  CHECK(eventually([&] { return processes_with(mark).empty(); }));
}

}  // namespace
}  // namespace braid::test
