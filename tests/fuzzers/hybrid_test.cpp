// The default stages together, in `braid fuzz` and in a fuzzer that adds one of its own.
#include <unistd.h>

#include <csignal>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <braid/base/random.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/schedulers/power_scheduler.hpp>
#include <braid/fuzzers/default_stages.hpp>

#include "support/marks.hpp"
#include "support/model_campaign.hpp"
#include "support/targets.hpp"

namespace braid::test {
namespace {

using nlohmann::json;

// Stops and resumes the fuzzer at random until it ends. That upsets its clocks and its polling as a
// busy machine would, but takes no processor time from other tests.
void hold_up(const Command& fuzzer) {
  Random random(1);
  while (!fuzzer.has_ended()) {
    for (const int signal : {SIGSTOP, SIGCONT}) {
      kill(fuzzer.pid(), signal);
      usleep(static_cast<useconds_t>(random.below(20'000)));
    }
  }
}

struct Hybrid {
  // Returns the corpus and stats.json.
  [[nodiscard]] std::pair<Words, json> fuzz(const Benchmark& target, bool held_up) const {
    std::filesystem::remove_all(dir / "out");
    Command running(Words{"env", "TMPDIR=" + dir.path().native(), program("braid"), "fuzz", "-i",
                          target.seeds, "-o", dir / "out", "--seed", "1", "--execs", "20000",
                          "--"} +
                    target.command);
    if (held_up) hold_up(running);
    const Finished fuzzer = running.wait();
    REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
    Words corpus;
    for (const auto& file : files_in(dir / "out/default/queue")) {
      corpus.push_back(contents_of(file));
    }
    return {corpus, json::parse(contents_of(dir / "out/default/stats.json"))};
  }

  TempDir dir;
};

TEST_CASE_FIXTURE(Hybrid,
                  "every technique takes part, and the corpus repeats at another pace" * slow()) {
  const Benchmark readelf = benchmarks().front();
  const auto [corpus, stats] = fuzz(readelf, /*held_up=*/false);
  for (const char* technique : {"input-to-state", "havoc", "grey-concolic", "solver"}) {
    CHECK_MESSAGE(stats["parts"][technique]["execs"] > 0, technique);
  }
  CHECK(stats["parts"]["solver"]["z3_work"] > 0);
  CHECK(stats["parts"]["frontier"]["open"] > 0);
  CHECK(stats["parts"]["frontier"]["closed"] > 0);
  CHECK(stats["parts"]["fields"]["learned"] > 0);

  CHECK((fuzz(readelf, /*held_up=*/true).first == corpus));
}

// Knows what no other stage can find in a few runs.
struct Oracle {
  static constexpr std::string_view name = "oracle";
  std::string answer;

  void run(auto& context) { context.submit(bytes_of(answer)); }
};

TEST_CASE_FIXTURE(ModelCampaign, "a stage that is added to the default stages gets its turn") {
  const Challenge target = challenge("magic64");
  const int status = fuzz_parts(
      Words{"--until-crash", "--execs", "5000", "--disable", "input-to-state,grey-concolic", "--"} +
          target.command,
      QemuExecutor{EdgeObserver{}, CmpObserver{}, TraceObserver{}}, Keep{NewEdges{}},
      Report{Crashed{}}, PowerScheduler{}, default_stages(Oracle{target.solution}));
  REQUIRE(status == 0);
  CHECK(saved("crashes") == Words{target.solution});
  CHECK(effort_of("oracle").execs == 1);
}

}  // namespace
}  // namespace braid::test
