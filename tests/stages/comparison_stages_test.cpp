// The grey-box concolic and input-to-state stages in a fuzzer, on targets that are plain functions.
#include <csignal>
#include <set>

#include <doctest/doctest.h>

#include <braid/base/messages.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_keyword.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/schedulers/queue_scheduler.hpp>
#include <braid/stages/grey_concolic.hpp>
#include <braid/stages/input_to_state.hpp>

#include "support/model_campaign.hpp"

namespace braid::test {
namespace {

// Neither stage goes on for ever, so these campaigns end by themselves.
struct Campaign : ModelCampaign {
  void fuzz(const ModelTarget& target, const Words& flags) {
    REQUIRE(fuzz_parts(flags, ModelExecutor{target}, Keep{NewEdges{} || NewKeyword{}},
                       Report{Crashed{} && NewEdges{}}, QueueScheduler{64},
                       Stages{GreyConcolicStage{},
                              InputToState{PatchIntegers{}, PatchCalls{}, HarvestTokens{}}}) == 0);
  }
  void grey(const ModelTarget& target, const Words& flags = {}) {
    fuzz(target, flags + Words{"--disable", "input-to-state"});
  }
  void input_to_state(const ModelTarget& target, const Words& flags = {}) {
    fuzz(target, flags + Words{"--disable", "grey-concolic"});
  }

  [[nodiscard]] Words zeros(std::size_t size) const {
    return {"-i", dir.write("seed", std::string(size, '\0'))};
  }
  [[nodiscard]] bool counted(const std::string& counter, std::uint64_t value) const {
    const std::string text = '"' + counter + "\": " + std::to_string(value);
    return contains(stats(), text + ",") || contains(stats(), text + "\n");
  }
};

template <class T>
T load(ByteView input, std::size_t offset, std::endian order = std::endian::little) {
  const Field field{offset, sizeof(T), order};
  return field.end() <= input.size() ? static_cast<T>(field.read(input)) : 0;
}

std::string string_at(ByteView input, std::size_t offset) {
  return std::string(text_of(input.subspan(std::min(offset, input.size()))));
}

void figure_1(ByteView input, Model& model) {
  if (model.equal(1, 2 * load<std::uint32_t>(input, 0) + 1, 31337) &&
      model.equal(2, model.compare_strings(3, string_at(input, 4), "Bad!"), 0)) {
    model.crash(SIGSEGV);
  }
}

TEST_CASE_FIXTURE(Campaign, "the grey-box stage solves the paper's example as the paper does") {
  grey(figure_1, zeros(8) + Words{"--until-crash"});
  CHECK(saved("crashes") == Words{std::string("\x34\x3d\0\0Bad!", 8)});
  CHECK(status().totals.execs < 150);
}

TEST_CASE_FIXTURE(Campaign, "a string that is longer than the input grows it") {
  grey([](ByteView input, Model& model) {
    const int order = model.compare_strings(1, string_at(input, 12), "well past the end");
    if (model.equal(2, order, 0)) model.crash(SIGSEGV);
  });
  CHECK(status().crashes == 1);
}

TEST_CASE_FIXTURE(Campaign, "a loop that compares byte by byte is followed to its end") {
  grey(
      [](ByteView input, Model& model) {
        std::size_t offset = 5;
        for (const char wanted : std::string_view("most rounds of this loop add no coverage")) {
          if (!model.equal(1, load<char>(input, offset++), wanted)) return;
        }
        model.crash(SIGSEGV);
      },
      zeros(64));
  CHECK(status().crashes == 1);
}

TEST_CASE_FIXTURE(Campaign, "the path constraint leads the spawned values into a narrow range") {
  grey([](ByteView input, Model& model) {
    const auto byte = load<std::uint8_t>(input, 0);
    if (model.less(1, byte, 100) || !model.less(2, byte, 108)) return;
    if (byte == 104) model.crash(SIGSEGV);  // Not logged, like a jump through a table.
  });
  CHECK(status().crashes == 1);
}

TEST_CASE_FIXTURE(Campaign, "bytes that no comparison depends on cost next to nothing") {
  grey([](ByteView /*input*/, Model& model) { model.equal(1, 5, 6); }, zeros(100'000));
  CHECK(said("nothing left to try"));
  CHECK(status().totals.execs < 30);
  CHECK(counted("bytes_without_effect", 100'000));
}

TEST_CASE_FIXTURE(Campaign, "comparisons that differ from run to run are counted and set aside") {
  Random noise(1);
  grey([&](ByteView input, Model& model) {
    for (std::size_t left = noise.between(1, 1000); left > 0; --left) {
      model.comparisons.push_back({9, noise.next(), 0, 8, Relation::equality, false});
    }
    figure_1(input, model);
  });
  CHECK(status().crashes == 1);
  CHECK(counted("unstable_seeds", 1));
  CHECK(status().totals.execs < 500);
}

TEST_CASE_FIXTURE(Campaign, "a log that overflows is counted, and its start is still used") {
  grey([](ByteView input, Model& model) {
    if (model.equal(1, load<std::uint32_t>(input, 0), 0xfeedface)) return model.crash(SIGSEGV);
    model.comparisons.resize(LogComparisons::largest_limit + 1, {2, 0, 1, 4, {}, false});
  });
  CHECK(status().crashes == 1);
  CHECK(counted("overflowed_seeds", 1));
  CHECK(status().totals.execs < 100);
}

TEST_CASE_FIXTURE(Campaign, "a hash of the whole input soon costs only the scouts") {
  grey([](ByteView input, Model& model) { model.equal(1, content_hash(input), 12345); },
       zeros(2000));
  CHECK(status().totals.execs < 3 * 2000);
}

TEST_CASE_FIXTURE(Campaign, "--nsolve bounds the conditions of a byte, and --nspawn its values") {
  const auto target = [](ByteView input, Model& model) {
    for (std::uint32_t site = 1; site <= 20; ++site) model.equal(site, input[0] * 2U, 2 * site + 1);
  };
  grey(target, zeros(1) + Words{"--nsolve", "7", "--nspawn", "100"});
  CHECK(counted("conditions", 7));
  CHECK(effort_of("grey-concolic").execs > 100);
}

TEST_CASE_FIXTURE(Campaign, "a resumed campaign does not go over the same bytes again") {
  fuzz(figure_1, {});
  const std::uint64_t execs = status().totals.execs;
  fuzz(figure_1, {});
  CHECK(status().totals.execs - execs == saved("queue").size() + saved("crashes").size());
}

void magic_then_word(ByteView input, Model& model) {
  if (model.equal(1, load<std::uint64_t>(input, 3, std::endian::big), 0x0123456789abcdef) &&
      model.equal(2, model.compare_strings(3, string_at(input, 20), "sesame"), 0)) {
    model.crash(SIGSEGV);
  }
}

TEST_CASE_FIXTURE(Campaign, "input-to-state patches integers and strings, and harvests them") {
  input_to_state(magic_then_word, zeros(64));
  CHECK(status().crashes == 1);
  CHECK(counted("learned", 3));  // The number, and the word with and without its end.
}

TEST_CASE_FIXTURE(Campaign, "each stage within input-to-state can be switched off") {
  input_to_state(magic_then_word, zeros(64) + Words{"--disable", "patch-calls,harvest-tokens"});
  CHECK(effort_of("patch-integers").finds >= 1);
  CHECK(status().crashes == 0);
  CHECK(counted("learned", 0));
}

// Like getopt_long, it takes no edge of its own for any keyword.
void option_table(ByteView input, Model& model) {
  model.edge(0);
  if (!string_at(input, 12).starts_with("--")) return;
  for (const char* name : {"all", "block-size", "color"}) {
    model.compare_strings(1, string_at(input, 14), name);
  }
}

TEST_CASE_FIXTURE(Campaign, "each long option of a table is kept once, spelt in full") {
  input_to_state(option_table, {"--fuzz-args", "12,16"});
  std::multiset<std::string> options;
  for (const std::string& entry : saved("queue")) options.emplace(&entry.at(12));
  CHECK(options == std::multiset<std::string>{"", "--all", "--block-size", "--color"});

  // With no saved state the stage starts afresh, and only the entries tell what has been matched.
  std::filesystem::remove(dir / "out/state");
  input_to_state(option_table, {"--fuzz-args", "12,16", "--seed", "2"});
  CHECK(saved("queue").size() == options.size());
}

// It takes three lines of the right words, each longer than the seed's, and then a number.
struct Server : Campaign {
  [[nodiscard]] Words flags() const {
    const std::vector seed = {bytes_of("xy\n"), bytes_of("xy\n"), bytes_of("xy\n"),
                              bytes_of("number")};
    return {"--socket", "tcp:21", "-i", dir.write("seed", text_of(messages::join(seed)))};
  }

  ModelTarget target(bool needs_line_break) {
    return [=, this](ByteView input, Model& model) {
      const std::vector<Bytes> sequence = messages::split(input);
      if (sequence.size() != 4 || !std::ranges::equal(messages::join(sequence), input)) {
        return void(++misframed);
      }
      for (std::uint32_t step = 0; const std::string word : {"LOGIN", "TOKEN 81f3", "DELETE"}) {
        const std::string line = string_at(sequence[step++], 0);
        if (needs_line_break && !line.ends_with('\n')) return;
        const int difference = model.compare_strings(step, line.substr(0, word.size()), word);
        if (!model.equal(step, difference, 0)) return;
      }
      if (model.equal(4, load<std::uint32_t>(sequence[3], 2), 0xdeadbeef)) model.crash(SIGSEGV);
    };
  }

  std::size_t misframed = 0;
};

TEST_CASE_FIXTURE(Server, "input-to-state lengthens a message, and keeps its line break") {
  input_to_state(target(true), flags());
  CHECK(status().crashes == 1);
  CHECK(misframed == 0);
}

TEST_CASE_FIXTURE(Server, "the grey-box stage solves one message after another") {
  grey(target(false), flags());
  CHECK(status().crashes == 1);
  CHECK(misframed == 0);
}

TEST_CASE_FIXTURE(Campaign, "a keyword that fills its message is given an argument to patch") {
  const auto server = [](ByteView input, Model& model) {
    const std::string line = string_at(input.first(input.size() - 1), 0);
    if (model.equal(1, model.compare_strings(1, line.substr(0, 5), "AUTH "), 0) &&
        model.equal(2, model.compare_strings(2, line.substr(5), "5e55102"), 0)) {
      model.crash(SIGSEGV);
    }
  };
  input_to_state(server, {"--socket", "tcp:21", "-i", dir.write("seed", "hello\n")});
  CHECK(status().crashes == 1);
}

}  // namespace
}  // namespace braid::test
