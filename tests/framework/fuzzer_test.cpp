// The loop, end to end, on targets that are plain functions.
#include <braid/framework/fuzzer.hpp>

#include <csignal>

#include <doctest/doctest.h>

#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/schedulers/queue_scheduler.hpp>

#include "support/model_campaign.hpp"

namespace braid::test {
namespace {

struct Visits {
  static constexpr std::string_view name = "visits";
  std::uint64_t count = 0;
  void persist(Archive& archive) { archive(count); }
};

// Sets one byte at random, and has one of everything that a part can declare.
struct PokeStage {
  static constexpr std::string_view name = "poke";
  using EntryData = Types<Visits>;

  void declare(Declarations& declarations) {
    declarations.option({"--reach", "N", "How many bytes are poked"}, reach, {1, 16});
    declarations.counter("most_visits", most_visits);
  }

  void run(auto& context) {
    most_visits = std::max(most_visits, ++entry_data<Visits>(context).count);
    while (context.budget() > 0) {
      Bytes input = context.input();
      input[context.random().below(std::min(reach, input.size()))] = context.random().byte();
      context.submit(input);
    }
  }

  std::uint64_t reach = 4;
  std::uint64_t most_visits = 0;
};

void crashes_on_bug(ByteView input, Model& model) {
  if (spell("BUG", input, model)) model.crash(SIGSEGV);
}

struct Campaign : ModelCampaign {
  int fuzz(const ModelTarget& target, const Words& flags) {
    return fuzz_parts(flags, ModelExecutor{target}, Keep{NewEdges{}},
                      Report{(Crashed{} && NewEdges{}) || (TimedOut{} && NewEdges{})},
                      QueueScheduler{}, Stages{PokeStage{}});
  }
};

TEST_CASE_FIXTURE(Campaign, "coverage leads to a crash, which is saved once with its origin") {
  REQUIRE(fuzz(crashes_on_bug, {"--execs", "50000"}) == 0);
  CHECK(status().totals.execs == 50000);
  CHECK(status().edges == 3);
  CHECK(saved("queue").size() == 3);
  REQUIRE(saved("crashes").size() == 1);
  CHECK(saved("crashes")[0].starts_with("BUG"));
  const std::string name = files_in(dir / "out/crashes")[0].filename();
  CHECK(name.starts_with("id:000000,sig:11,src:000002,time:"));
  CHECK(name.ends_with(",op:poke"));
  CHECK(status().stages.at(0).second.finds == 3);
  CHECK(status().stages.at(0).second.execs == 49999);
}

TEST_CASE_FIXTURE(Campaign, "--until-crash stops at the first one") {
  REQUIRE(fuzz(crashes_on_bug, {"--execs", "1000000", "--until-crash"}) == 0);
  CHECK(status().crashes == 1);
  CHECK(status().totals.execs < 50000);
}

TEST_CASE_FIXTURE(Campaign, "a part's option reaches it") {
  REQUIRE(fuzz(crashes_on_bug, {"--execs", "50000", "--reach", "2"}) == 0);
  CHECK(status().edges == 3);
  CHECK(status().crashes == 0);
  CHECK(fuzz(crashes_on_bug, {"--reach", "17"}) == 2);
}

// Brings one input from elsewhere, and has an option whose value is a secret.
struct Inbox {
  static constexpr std::string_view name = "inbox";

  static void declare(Declarations& declarations) {
    declarations.option({"-k,--key", "KEY", "A secret", [](const auto&) { return "hidden"; }},
                        [](const std::string&) {});
    declarations.file("letters");
  }
  void run(auto& context) {
    if (!std::exchange(delivered, true)) context.import(bytes_of("BUG"), {"sync:inbox"});
  }
  static bool expects_inputs() { return false; }
  void finish() const { ++*times_finished; }

  int* times_finished;
  bool delivered = false;
};

TEST_CASE_FIXTURE(Campaign,
                  "a service brings inputs, keeps its secrets and files, and is finished") {
  int times_finished = 0;
  const auto fuzz_into = [&](const std::string& output) {
    return fuzz_with(
        Fuzzer{ModelExecutor{crashes_on_bug}, Keep{NewEdges{}}, Report{Crashed{}}, QueueScheduler{},
               Stages{PokeStage{}}, transcript, CampaignServices{Inbox{&times_finished}}},
        {"-o", dir / output, "--execs", "10", "--key", "s3cret", "--key=s3cret", "-ks3cret"});
  };
  REQUIRE(fuzz_into("out") == 0);
  CHECK(saved("crashes") == Words{"BUG"});
  CHECK(times_finished == 1);
  CHECK(contains(contents_of(dir / "out/fuzzer_setup"),
                 "'--key' 'hidden' '--key=hidden' '-khidden'"));
  CHECK(!contains(contents_of(dir / "out/fuzzer_stats"), "s3cret"));

  std::ignore = dir.write("mine/letters", "not a campaign's");
  CHECK(fuzz_into("mine") == 2);
}

TEST_CASE_FIXTURE(Campaign, "--disable switches a part off, and refuses an unknown name") {
  REQUIRE(fuzz(crashes_on_bug, {"--execs", "20000", "--disable", "new-edges"}) == 0);
  CHECK(saved("queue").size() == 1);
  REQUIRE(fuzz(crashes_on_bug, {"--disable", "poke"}) == 0);
  CHECK(said("nothing left to try"));
  CHECK(fuzz(crashes_on_bug, {"--disable", "poke,prod"}) == 2);
}

TEST_CASE_FIXTURE(Campaign, "a crash that a fresh process does not repeat goes to flaky/") {
  const auto haunted = [](ByteView input, Model& model) {
    if (spell("B", input, model) && !model.fresh_process) model.crash(SIGABRT);
  };
  REQUIRE(fuzz(haunted, {"--execs", "20000", "--until-crash"}) == 0);
  CHECK(saved("crashes").empty());
  REQUIRE(saved("flaky").size() == 1);
  CHECK(saved("flaky")[0].starts_with("B"));
  CHECK(status().totals.execs == 20000);
}

TEST_CASE_FIXTURE(Campaign, "a hang is saved once") {
  const auto target = [](ByteView input, Model& model) {
    if (spell("H", input, model)) model.hang();
  };
  REQUIRE(fuzz(target, {"--execs", "20000"}) == 0);
  REQUIRE(saved("hangs").size() == 1);
  CHECK(saved("hangs")[0].starts_with("H"));
}

TEST_CASE_FIXTURE(Campaign, "what lies behind a slow path is reached once cheap finds run dry") {
  const auto target = [](ByteView input, Model& model) {
    if (spell("SLO", input, model)) model.crash(SIGILL);
    model.ending.work = input[0] == 'S' ? 100 * work_per_millisecond : 10'000;
  };
  REQUIRE(fuzz(target, {"--execs", "200000", "--until-crash"}) == 0);
  CHECK(saved("hangs").empty());
  CHECK(saved("crashes").size() == 1);
}

TEST_CASE_FIXTURE(Campaign,
                  "a crash at the end of a long loop is found, though its edges are old") {
  const auto target = [](ByteView input, Model& model) {
    model.edge(0);
    model.ending.work = 100 + Work{input[0]} * work_per_millisecond / 16;
    if (input[0] > 240) model.crash(SIGSEGV);
  };
  REQUIRE(fuzz(target, {"--execs", "50000", "--until-crash"}) == 0);
  CHECK(saved("crashes").size() == 1);
}

TEST_CASE_FIXTURE(Campaign, "starting again resumes: files, counters and each entry's data") {
  const auto plain = [](ByteView input, Model& model) { spell("", input, model); };
  REQUIRE(fuzz(plain, {"--execs", "5000"}) == 0);
  CHECK(contains(stats(), "\"most_visits\": 10"));
  REQUIRE(fuzz(plain, {"--execs", "5000"}) == 0);
  CHECK(said("resuming from 1 entry"));
  CHECK(contains(stats(), "\"most_visits\": 20"));
  CHECK(status().totals.execs == 10000);
}

TEST_CASE_FIXTURE(Campaign, "resuming saves nothing twice, even with damaged state") {
  const Words flags = {"--execs", "50000", "-i", dir.write("seed", "....")};
  REQUIRE(fuzz(crashes_on_bug, flags) == 0);
  const auto queue = saved("queue");
  dir.write("out/state", "rubbish");
  dir.write("out/stats.json", "{\"format_version\": ");
  REQUIRE(fuzz(crashes_on_bug, flags) == 0);
  CHECK(said("'state' is damaged"));
  CHECK(said("stats.json is damaged"));
  CHECK(saved("queue") == queue);
  CHECK(saved("crashes").size() == 1);
}

TEST_CASE_FIXTURE(Campaign, "a campaign from a later release is left alone") {
  dir.write("out/stats.json", R"({"format_version": 999, "parts": {}})");
  CHECK(fuzz(crashes_on_bug, {"--execs", "10"}) == 2);
  CHECK(contains(stats(), "999"));
}

TEST_CASE_FIXTURE(Campaign, "unusable seeds among good ones are skipped, and named") {
  dir.write("in/empty", "");
  dir.write("in/huge", std::string(100, 'x'));
  dir.write("in/crasher", "BUG");
  dir.write("in/.hidden", "no");
  dir.write("in/good", "yes");
  dir.write("in/sub/same", "yes");
  dir.write("in/sub/deeper/other", "B");
  REQUIRE(fuzz(crashes_on_bug, {"-i", dir / "in", "--max-len", "64", "--execs", "1"}) == 0);
  CHECK(saved("queue") == Words{"yes", "B"});
  CHECK(said("skipped 'empty': it is empty"));
  CHECK(said("skipped 'huge': it is larger than --max-len 64"));
  CHECK(said("'crasher' is not fuzzed: it crashes the target (SIGSEGV)"));
}

TEST_CASE_FIXTURE(Campaign, "a target that takes one path whatever the input draws a warning") {
  REQUIRE(fuzz([](ByteView, Model& model) { model.edge(1); }, {"--execs", "1000"}) == 0);
  CHECK(said("have taken the same path"));
  REQUIRE(fuzz(crashes_on_bug, {"--execs", "10000"}) == 0);
  CHECK_FALSE(said("have taken the same path"));
}

}  // namespace
}  // namespace braid::test
