// From a run that looks like a finding to its file and the exit status, on model targets.
#include <csignal>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/schedulers/queue_scheduler.hpp>

#include "support/model_campaign.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

// Runs each of its inputs once.
struct Script {
  static constexpr std::string_view name = "script";

  void run(auto& context) {
    for (const std::string& input : std::exchange(inputs, {})) context.submit(bytes_of(input));
  }

  Words inputs;
};

// A finding's one fingerprint is its first byte.
struct TellingExecutor : ModelExecutor {
  using ModelExecutor::ModelExecutor;
  static Fingerprints fingerprints_of(ByteView input, const Finding& /*seen*/) {
    return {input[0]};
  }
};

// The first letter says how the run ends, and the second which edge it takes.
void by_letter(ByteView input, Model& model) {
  model.edge(input.size() > 1 ? input[1] : 0);
  const std::uint8_t letter = input.empty() ? 'S' : input[0];
  if (letter == 'S') model.crash(SIGSEGV);
  if (letter == 'A') model.crash(SIGABRT);
  if (letter == 'F' && !model.fresh_process) model.crash(SIGSEGV);
  if (letter == 'H') model.hang();
  if (letter == 'M') model.ending.outcome = Outcome::out_of_memory;
  if (letter == 'P') model.ending = {Outcome::crash, 0, 100, FindingKind::panic, 0, true};
}

struct Scripted : ModelCampaign {
  int fuzz(const Words& inputs, const Words& flags = {}) {
    transcript.notices->clear();
    const Words words = Words{"model", "-o", dir / "out"} + flags + Words{"--", "model"};
    std::vector<const char*> argv;
    std::ranges::transform(words, std::back_inserter(argv), &std::string::c_str);
    return run(static_cast<int>(argv.size()), argv.data(),
               Fuzzer{TellingExecutor{target}, Keep{NewEdges{}},
                      Report{(Crashed{} && NewEdges{}) || (TimedOut{} && NewEdges{})},
                      QueueScheduler{}, Stages{Script{inputs}}, transcript, NoServices{}},
               {.finish = adjust});
  }

  [[nodiscard]] Words seeds(const Words& contents) const {
    for (const std::string& seed : contents) dir.write("in/" + seed, seed);
    return {"-i", dir / "in"};
  }

  [[nodiscard]] std::string name_in(const std::string& folder) const {
    return files_in(dir / ("out/" + folder)).at(0).filename();
  }

  ModelTarget target = by_letter;
  std::function<void(Settings&)> adjust;
};

TEST_CASE_FIXTURE(Scripted, "each kind of finding goes to its folder, and is named there") {
  REQUIRE(fuzz({"P1", "H2", "M3", "M3 again", "F4"}) == 0);
  CHECK(saved("crashes") == Words{"P1"});
  CHECK(name_in("crashes").starts_with("id:000000,sig:00,kind:panic,in:child,src:000000,"));
  CHECK(said("crash (panic in a child)"));
  CHECK(saved("hangs") == Words{"H2"});
  CHECK(saved("oom") == Words{"M3"});
  CHECK(saved("flaky") == Words{"F4"});
  CHECK(fs::is_empty(dir / "out/spool"));

  REQUIRE(fuzz({"P1 again", "H2 again", "M3 once more"}) == 0);
  CHECK(status().crashes + status().hangs + status().out_of_memory == 3);
}

TEST_CASE_FIXTURE(Scripted, "flaky crashes hide no crash on their path, and no new edge") {
  REQUIRE(fuzz({"F1a", "F1b", "F1c", "F1d", "F1e", "S1", "F2"}) == 0);
  CHECK(saved("flaky") == Words{"F1a", "F1b", "F1c", "F2"});
  CHECK(saved("crashes") == Words{"S1"});
}

TEST_CASE_FIXTURE(Scripted, "a crash that repeats only now and then is confirmed") {
  target = [fresh_runs = 0](ByteView input, Model& model) mutable {
    if (input[0] == 'X' && (!model.fresh_process || ++fresh_runs == 3)) model.crash(SIGSEGV);
  };
  REQUIRE(fuzz({"X"}) == 0);
  CHECK(saved("crashes") == Words{"X"});
}

TEST_CASE_FIXTURE(Scripted, "a crash that a tight time limit cuts off is a crash") {
  target = [](ByteView input, Model& model) {
    if (spell("X", input, model)) model.fresh_process ? model.crash(SIGFPE) : model.hang();
  };
  REQUIRE(fuzz({"X"}, {"--timeout", "20"}) == 0);
  CHECK(saved("crashes") == Words{"X"});
  CHECK(saved("hangs").empty());
}

TEST_CASE_FIXTURE(Scripted, "one time-out on a busy machine makes no hang") {
  target = [runs = 0](ByteView input, Model& model) mutable {
    // The limit on work cuts the first run short.
    if (spell("X", input, model) && ++runs <= 2) model.hang();
  };
  REQUIRE(fuzz({"X"}, {"--fail-on-findings"}) == 0);
  CHECK(saved("hangs").empty());
}

TEST_CASE_FIXTURE(Scripted, "a finding that a smaller --max-len keeps from running still counts") {
  SUBCASE("saved") { REQUIRE(fuzz({"S1 and more"}, seeds({"x"})) == 0); }
  SUBCASE("in the spool") {
    REQUIRE(fuzz({}, seeds({"x"})) == 0);
    dir.write("out/spool/id:000000,sig:11,op:script", "S1 and more");
  }
  CHECK(fuzz({}, {"--max-len", "4", "--fail-on-findings"}) == 3);
  CHECK(said("--max-len"));
  REQUIRE(fuzz({}) == 0);
  CHECK(saved("crashes") == Words{"S1 and more"});
}

TEST_CASE_FIXTURE(Scripted, "a candidate that no longer crashes is kept, whatever has changed") {
  REQUIRE(fuzz({}) == 0);
  dir.write("out/spool/id:000000,sig:11,op:script", "x1");
  REQUIRE(fuzz({}, {"--env", "A=B"}) == 0);
  CHECK(saved("flaky") == Words{"x1"});
}

TEST_CASE_FIXTURE(Scripted,
                  "the findings and the spool of an instance that has left are not lost") {
  REQUIRE(fuzz({}) == 0);
  fs::create_directories(dir / "out/instance-3/queue");
  SUBCASE("saved") { dir.write("out/instance-3/crashes/id:000000,sig:11,op:script", "S1"); }
  SUBCASE("in the spool") { dir.write("out/instance-3/spool/id:000000,sig:11,op:script", "S1"); }
  SUBCASE("in flight") {
    fs::create_directory(dir / "out/instance-3/spool");
    framework::InFlight(dir / "out/instance-3/spool/.in-flight").add(view_of("S1"));
  }
  CHECK(fuzz({}, {"--fail-on-findings"}) == 3);
  CHECK(status().open_findings == 1);
}

TEST_CASE_FIXTURE(Scripted, "Ctrl-C lets the finished runs of a batch be confirmed") {
  target = [](ByteView input, Model& model) {
    by_letter(input, model);
    if (input[0] == 'S') std::raise(SIGINT);
  };
  REQUIRE(fuzz({"S1", "A2"}) == 0);
  CHECK(saved("crashes") == Words{"S1", "A2"});
}

TEST_CASE_FIXTURE(Scripted, "what an executor's failure leaves unjudged is settled on resuming") {
  target = [](ByteView input, Model& model) {
    if (model.fresh_process) throw std::runtime_error("the program is gone");
    by_letter(input, model);
  };
  REQUIRE(fuzz({"S1", "A2", "x3"}) == 1);
  CHECK(saved("crashes").empty());

  target = by_letter;
  REQUIRE(fuzz({}) == 0);
  CHECK(saved("crashes") == Words{"S1", "A2"});
  CHECK(name_in("crashes").ends_with("op:script"));
  CHECK(fs::is_empty(dir / "out/spool"));
}

TEST_CASE_FIXTURE(Scripted, "an input that makes the executor fail does not end every resumption") {
  target = [](ByteView input, Model& model) {
    if (input[0] == '!') throw std::runtime_error("the emulator keeps dying");
    by_letter(input, model);
  };
  REQUIRE(fuzz({"!", "S1"}) == 1);
  REQUIRE(fuzz({}) == 1);
  REQUIRE(fuzz({}) == 0);
  CHECK(saved("flaky") == Words{"!"});
  CHECK(saved("crashes") == Words{"S1"});
}

TEST_CASE_FIXTURE(Scripted, "seeds that are findings are saved, once, even if they are alike") {
  const Words flags = seeds({"H2", "M3", "S1", "S1 too", "x4"});
  for (int start = 0; start < 2; ++start) {
    REQUIRE(fuzz({}, flags) == 0);
    CHECK(saved("crashes") == Words{"S1", "S1 too"});
    CHECK(saved("hangs") == Words{"H2"});
    CHECK(saved("oom") == Words{"M3"});
    CHECK(saved("queue") == Words{"x4"});
  }
  CHECK(name_in("crashes").ends_with(",orig:S1"));
}

TEST_CASE_FIXTURE(Scripted, "if every seed is a finding, the campaign goes on from another input") {
  REQUIRE(fuzz({"A7"}, seeds({"H2", "S1"})) == 0);
  CHECK(said("every seed is a finding"));
  CHECK(saved("queue").size() == 1);
  CHECK(saved("hangs") == Words{"H2"});
  CHECK(saved("crashes") == Words{"S1", "A7"});
}

TEST_CASE_FIXTURE(Scripted, "if every input crashes, the seeds are saved and the campaign ends") {
  target = [](ByteView, Model& model) { model.crash(SIGSEGV); };
  const Words flags = seeds({"seed"});
  SUBCASE("as an unusable target") { CHECK(fuzz({}, flags) == 2); }
  SUBCASE("with its verdict") { CHECK(fuzz({}, flags + Words{"--fail-on-findings"}) == 3); }
  SUBCASE("with its crash") { CHECK(fuzz({}, flags + Words{"--until-crash"}) == 0); }
  CHECK(saved("crashes") == Words{"seed"});
  CHECK(fs::exists(dir / "out/target.json"));
}

TEST_CASE_FIXTURE(Scripted, "--fail-on-findings counts each kind, for as long as it still fails") {
  const Words failing = {"--fail-on-findings"};
  CHECK(fuzz({"x1", "F2"}, failing) == 0);
  std::string input;
  SUBCASE("a crash") { input = "S1"; }
  SUBCASE("a hang") { input = "H1"; }
  SUBCASE("exhausted memory") { input = "M1"; }
  CHECK(fuzz({input}, failing) == 3);
  CHECK(fuzz({}) == 0);
  CHECK(fuzz({}, failing) == 3);
  target = [](ByteView, Model& model) { model.edge(0); };
  CHECK(fuzz({}, failing) == 0);
}

TEST_CASE_FIXTURE(Scripted, "a known finding neither fails a campaign nor stops it") {
  const std::string known =
      dir.write("known.json",
                fmt::format(R"({{"groups": [{{"id": "0", "fingerprints": ["{:x}"]}}]}})", +'S'));
  const Words flags = {"--fail-on-findings", "--until-crash", "--known", known};
  CHECK(fuzz({"S1"}, flags) == 0);
  CHECK(said("nothing left to try"));
  CHECK(saved("crashes") == Words{"S1"});
  CHECK(fuzz({}, flags) == 0);
  CHECK(fuzz({"A2"}, flags) == 3);
  CHECK(fuzz({}, {"--known", dir.write("other.json", "[]")}) == 2);
}

TEST_CASE_FIXTURE(Scripted, "a campaign whose time runs out before it has fuzzed is an error") {
  CHECK(fuzz({"x1"}, {"--time", "0"}) == 1);
}

TEST_CASE_FIXTURE(Scripted, "short inputs are padded, and saved as the target got them") {
  adjust = [](Settings& settings) { settings.min_len = 4; };
  REQUIRE(fuzz({"S1"}, seeds({"x"})) == 0);
  CHECK(saved("queue") == Words{std::string("x\0\0\0", 4)});
  CHECK(saved("crashes") == Words{std::string("S1\0\0", 4)});
}

TEST_CASE_FIXTURE(Scripted, "exploring crashes keeps the inputs that crash, and no others") {
  adjust = [](Settings& settings) { settings.explore_crashes = true; };
  REQUIRE(fuzz({"S2", "x3"}, seeds({"S1", "x1"})) == 0);
  CHECK(saved("queue") == Words{"S1", "S2"});
  CHECK(saved("crashes") == Words{"S1", "S2"});
}

TEST_CASE_FIXTURE(Scripted, "the command for a crash gets its file, whatever the folder's name") {
  adjust = [&](Settings& settings) {
    settings.output = dir / "$(echo) 'out'";
    settings.crash_command = "cat >> " + dir / "told";
  };
  REQUIRE(fuzz({"S1", "H2", "A3"}) == 0);
  CHECK(contents_of(dir / "told") == "S1A3");
}

TEST_CASE_FIXTURE(Scripted, "the empty input is tried on request") {
  adjust = [](Settings& settings) { settings.try_empty_input = true; };
  REQUIRE(fuzz({}) == 0);
  CHECK(saved("crashes") == Words{""});
}

TEST_CASE_FIXTURE(Scripted,
                  "a folder with someone's own files under a campaign's names is refused") {
  for (const std::string name : {"state", "journal", "stats.json", "cmdline", "queue/notes"}) {
    CAPTURE(name);
    fs::remove_all(dir / "out");
    const std::string file = dir.write("out/" + name, "mine");
    CHECK(fuzz({}) == 2);
    CHECK(contents_of(file) == "mine");
    CHECK(std::distance(fs::directory_iterator(dir / "out"), {}) == 1);
  }
  fs::remove_all(dir / "out");
  dir.write("out/README", "mine");
  CHECK(fuzz({}) == 0);
}

}  // namespace
}  // namespace braid::test
