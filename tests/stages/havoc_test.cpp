// Calibration, trimming and havoc under the power scheduler, on targets that are plain functions.
#include <braid/stages/havoc.hpp>

#include <csignal>

#include <doctest/doctest.h>

#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/schedulers/power_scheduler.hpp>
#include <braid/stages/calibrate.hpp>
#include <braid/stages/trim.hpp>

#include "support/model_campaign.hpp"

namespace braid {
namespace {

struct Point {
  std::uint8_t x = 0;
  std::uint8_t y = 0;
};

}  // namespace

template <>
struct StoredForm<Point> {
  static Bytes encode(const Point& point) { return {point.x, point.y}; }
  static std::optional<Point> decode(ByteView bytes) {
    return bytes.size() == 2 ? std::optional(Point{bytes[0], bytes[1]}) : std::nullopt;
  }
};

namespace test {
namespace {

struct Havoc : ModelCampaign {
  int fuzz(const ModelTarget& target, const Words& flags) {
    return fuzz_parts(flags, ModelExecutor{target}, Keep{NewEdges{}},
                      Report{Crashed{} && NewEdges{}}, PowerScheduler{},
                      Stages{Calibrate{}, Trim{}, HavocStage{havoc_mutators()}});
  }
};

void crashes_on_word(ByteView input, Model& model) {
  if (spell("fuzzing", input, model)) model.crash(SIGSEGV);
}

void crashes_on_token(ByteView input, Model& model) {
  model.edge(0);
  if (contains(text_of(input), "<!ENTITY")) model.crash(SIGSEGV);
}

TEST_CASE_FIXTURE(Havoc, "havoc follows coverage to a crash, the same way every time") {
  const Words flags = {"--execs", "500000", "--until-crash"};
  REQUIRE(fuzz(crashes_on_word, flags) == 0);
  CHECK(status().crashes == 1);
  CHECK(status().favoured >= 1);

  Havoc again;
  REQUIRE(again.fuzz(crashes_on_word, flags) == 0);
  CHECK(again.saved("queue") == saved("queue"));
  CHECK(again.status().totals.execs == status().totals.execs);
}

TEST_CASE_FIXTURE(Havoc, "an input grows past a size check, but not past --max-len") {
  std::size_t longest = 0;
  const auto target = [&](ByteView input, Model& model) {
    longest = std::max(longest, input.size());
    model.edge(input.size() >= 600 ? 1 : 0);
  };
  REQUIRE(fuzz(target, {"--execs", "2000", "--max-len", "700"}) == 0);
  CHECK(status().edges == 2);
  CHECK(longest <= 700);
}

TEST_CASE_FIXTURE(Havoc, "a dictionary's tokens are used, unless their mutators are off") {
  const Words flags = {"--execs", "2000", "--dict", dir.write("xml.dict", "\"<!ENTITY\"\n")};
  REQUIRE(fuzz(crashes_on_token, flags + Words{"--disable", "insert-token,overwrite-token"}) == 0);
  CHECK(said("read 1 token from"));
  CHECK(status().crashes == 0);
  REQUIRE(fuzz(crashes_on_token, flags) == 0);
  CHECK(status().crashes == 1);
}

TEST_CASE_FIXTURE(Havoc, "a malformed line of a dictionary is named, and the rest is used") {
  const std::string dictionary = dir.write("bad.dict", "oops\n\"<!ENTITY\"\n");
  REQUIRE(fuzz(crashes_on_token, {"--execs", "2000", "--dict", dictionary}) == 0);
  CHECK(said("bad.dict', line 1"));
  CHECK(status().crashes == 1);
}

TEST_CASE_FIXTURE(Havoc, "splicing joins what two seeds have") {
  dir.write("in/head", "a long header...................");
  dir.write("in/tail", ".................. and a trailer");
  const auto target = [](ByteView input, Model& model) {
    const bool head = text_of(input).starts_with("a long header");
    const bool tail = text_of(input).ends_with("and a trailer");
    model.edge(head ? 1 : 0);
    model.edge(tail ? 3 : 2);
    if (head && tail) model.crash(SIGSEGV);
  };
  REQUIRE(fuzz(target, {"-i", dir / "in", "--execs", "20000", "--until-crash"}) == 0);
  CHECK(status().crashes == 1);
}

TEST_CASE_FIXTURE(Havoc, "havoc orders whole messages, and never breaks their framing") {
  dir.write("in/1", "open the door\n");
  dir.write("in/2", "close the door\n");
  dir.write("in/3", "walk through it\n");
  const Words steps = {"open the door\n", "open the door\n", "close the door\n",
                       "walk through it\n"};
  std::size_t misframed = 0;
  const auto target = [&](ByteView input, Model& model) {
    const std::vector<Bytes> sequence = messages::split(input);
    if (!std::ranges::equal(messages::join(sequence), input) || input.size() > 150) ++misframed;
    model.edge(0);
    for (std::uint32_t done = 0; const Bytes& message : sequence) {
      if (done == steps.size() || text_of(message) != steps[done]) break;
      model.edge(++done);
      if (done == steps.size()) model.crash(SIGSEGV);
    }
  };
  const Words flags = {"-i", dir / "in", "--execs", "20000", "--max-len", "150"};
  REQUIRE(fuzz(target, flags + Words{"--socket", "tcp:21"}) == 0);
  CHECK(status().crashes == 1);
  CHECK(misframed == 0);
}

TEST_CASE_FIXTURE(Havoc, "a target without a socket gets no messages") {
  std::size_t framed = 0;
  const auto target = [&](ByteView input, Model& model) {
    model.edge(0);
    if (messages::is_framed(input)) ++framed;
  };
  REQUIRE(fuzz(target, {"--execs", "2000"}) == 0);
  CHECK(framed == 0);
}

TEST_CASE_FIXTURE(Havoc, "calibration masks the edges that vary by themselves") {
  Random noise(7);
  const auto target = [&](ByteView input, Model& model) {
    spell("a", input, model);
    for (std::size_t turns = noise.below(200); turns > 0; --turns) model.edge(10);
    model.edge(noise.one_in(2) ? 11 : 12);
  };
  REQUIRE(fuzz(target, {"--execs", "50000"}) == 0);
  CHECK(status().unstable_edges == 3);
  CHECK(saved("queue").size() == 2);
}

TEST_CASE_FIXTURE(Havoc, "trimming rewrites the entry in queue/, and keeps what matters") {
  const std::string padding(1000, '.');
  const auto target = [](ByteView input, Model& model) {
    model.edge(contains(text_of(input), "needle") ? 1 : 0);
    model.ending.code = contains(text_of(input), "status") ? 1 : 0;
  };
  const std::string seed = dir.write("seed", padding + "needle" + padding + "status" + padding);
  REQUIRE(fuzz(target, {"-i", seed, "--execs", "300"}) == 0);
  const std::string entry = saved("queue").at(0);
  CHECK(entry.size() < 2 * Trim::shortest);
  CHECK(contains(entry, "needle"));
  CHECK(contains(entry, "status"));
}

struct StepRight {
  static constexpr std::string_view name = "step-right";
  static bool mutate(Point& point, auto& /*context*/) {
    if (point.x >= 40) return false;
    ++point.x;
    return true;
  }
};

TEST_CASE_FIXTURE(ModelCampaign, "havoc works on a user's type, and ends if no mutator applies") {
  const auto fuzz = [&](std::string_view seed, const Words& flags) {
    const auto target = [](ByteView input, Model& model) { model.edge(input[0]); };
    return fuzz_parts<Point>(flags + Words{"-i", dir.write("seed", seed)}, ModelExecutor{target},
                             Keep{NewEdges{}}, Report{Crashed{}}, PowerScheduler{},
                             Stages{HavocStage{Mutators{StepRight{}}}});
  };
  SUBCASE("it applies") {
    REQUIRE(fuzz("\x01y", {"--execs", "20000"}) == 0);
    CHECK(status().edges == 40);
  }
  SUBCASE("it does not") {
    REQUIRE(fuzz("xy", {}) == 0);
    CHECK(said("nothing left to try"));
  }
}

}  // namespace
}  // namespace test
}  // namespace braid
