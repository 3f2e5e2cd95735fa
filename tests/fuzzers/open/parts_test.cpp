// What parts of one's own can see and do, on a model target.
#include <set>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_features.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/schedulers/queue_scheduler.hpp>
#include <braid/stages/generate.hpp>
#include <braid/stages/havoc.hpp>

#include "support/model_campaign.hpp"

namespace braid {

// Its rendering loses where one word ends, and nothing can parse it.
struct Phrase {
  std::vector<std::string> words;
};

template <>
struct StoredForm<Phrase> {
  static Bytes encode(const Phrase& phrase) {
    return bytes_of(nlohmann::json(phrase.words).dump());
  }
  static std::optional<Phrase> decode(ByteView bytes) {
    return Phrase{nlohmann::json::parse(bytes).get<std::vector<std::string>>()};
  }
  static Bytes render(const Phrase& phrase) {
    std::string text;
    for (const std::string& word : phrase.words) text += word;
    return bytes_of(text);
  }
};

namespace test {
namespace {

struct OneWord {
  static constexpr std::string_view name = "one-word";
  static Phrase generate(Random& /*random*/, std::size_t /*max_size*/) { return {{"abc"}}; }
};

struct AddWord {
  static constexpr std::string_view name = "add-word";

  bool mutate(Phrase& phrase, auto& /*context*/) const {
    *most_words = std::max(*most_words, phrase.words.size());
    phrase.words.emplace_back("abc");
    return true;
  }

  std::size_t* most_words;
};

struct OneAtATime {
  static constexpr std::string_view name = "one-at-a-time";

  static std::size_t choose(std::span<const MutatorInfo> /*mutators*/, Random& /*random*/) {
    return 0;
  }
  static std::size_t stack_size(Random& /*random*/) { return 1; }
  void learn(MutatorStack stack, const auto& run) const {
    CHECK(stack.size() == 1);
    *finds += run.is_find() ? 1U : 0U;
  }

  std::size_t* finds;
};

TEST_CASE_FIXTURE(ModelCampaign, "a structured input is generated, kept whole, and never cut") {
  std::size_t most_words = 0;
  std::size_t finds = 0;
  const auto campaign = [&](const Words& flags) {
    const ModelExecutor executor([](ByteView input, Model& model) {
      CHECK(input.size() % 3 == 0);
      model.edge(static_cast<std::uint32_t>(input.size()));
    });
    return fuzz_parts<Phrase>(
        flags, executor, Keep{NewEdges{}}, Report{Crashed{}}, QueueScheduler{},
        Stages{Generate{OneWord{}},
               HavocStage{Mutators{AddWord{&most_words}}, OneAtATime{&finds}}});
  };
  REQUIRE(campaign({"--max-len", "10", "--execs", "5000"}) == 0);
  CHECK(saved("queue") == Words{"abc", "abcabc", "abcabcabc"});
  CHECK(finds == 2);
  CHECK(nlohmann::json::parse(stats())["parts"]["add-word"]["finds"] == 2);

  most_words = 0;
  REQUIRE(campaign({"--max-len", "13", "--execs", "10000"}) == 0);
  CHECK_FALSE(said("format"));
  CHECK(most_words == 4);
  CHECK(saved("queue").back() == "abcabcabcabc");
}

struct MeetsAHang {
  static constexpr std::string_view name = "meets-a-hang";

  void run(auto& context) const {
    context.evaluate(bytes_of("hang"));
    context.evaluate(bytes_of("fine"));
    *cost = context.progress().cost;
  }

  Work* cost;
};

TEST_CASE_FIXTURE(ModelCampaign, "confirming a hang does not count as the stages' cost") {
  Work cost = 0;
  const ModelExecutor executor([](ByteView input, Model& model) {
    model.edge(text_of(input) == "hang" ? 1 : 0);
    if (text_of(input) == "hang") model.hang();
  });
  REQUIRE(fuzz_parts({"--execs", "8"}, executor, Keep{NewEdges{}}, Report{TimedOut{} && NewEdges{}},
                     QueueScheduler{}, Stages{MeetsAHang{&cost}}) == 0);
  CHECK(saved("hangs") == Words{"hang"});
  CHECK(cost > 0);
  CHECK(cost < 100 * work_per_millisecond);
}

struct Lengths {
  static constexpr std::string_view name = "lengths";

  void observe(const auto& run) { length = run.input.size(); }
  [[nodiscard]] std::array<std::size_t, 1> features() const { return {length}; }

  std::size_t length = 0;
};

// A target with one edge, and one comparison of its first byte.
struct Flat {
  Execution run(ByteView input, Work /*limit*/, const auto&... requests) {
    parts.get<EdgeObserver>().record(hits);
    compared[0].left = input.empty() ? 0 : input[0];
    parts.get<CmpObserver>().record(std::span(compared).first(sizeof...(requests) > 0), {}, false);
    return run_fresh(input);
  }
  static Execution run_fresh(ByteView /*input*/) { return {Outcome::exit, 0, 100}; }

  Parts<Role::observer, EdgeObserver, CmpObserver, Lengths> parts{EdgeObserver{}, CmpObserver{},
                                                                  Lengths{}};
  std::vector<EdgeHit> hits{{0, 1}};
  std::array<Comparison, 1> compared{};
};

struct ComparesSeven {
  static constexpr std::string_view name = "compares-seven";
  using Observers = Types<CmpObserver>;
  using Requests = Types<LogComparisons>;

  static Interest judge(const auto& run) {
    const auto comparisons = observer<CmpObserver>(run).comparisons();
    return !comparisons.empty() && comparisons[0].left == 7 ? Interest::high : Interest::none;
  }
  static std::string describe(const auto& /*run*/) { return "it compares 7"; }
};

struct Never {
  static constexpr std::string_view name = "never";
  static Interest judge(const auto& /*run*/) { return Interest::none; }
};

struct Length {
  std::size_t bytes = 0;
};

struct Longest {
  static constexpr std::string_view name = "longest";
  using EntryData = Types<Length>;

  void add(const EntryInfo& entry, Coverage coverage, auto& context) const {
    entry_data<Length>(context, entry.id).bytes = context.last_run().input.size();
    widths->insert(coverage.size());
  }
  static Turn next(std::span<const EntryInfo> corpus, Random& /*random*/, auto& context) {
    const auto length = [&](const EntryInfo& each) {
      return entry_data<Length>(context, each.id).bytes;
    };
    return {std::ranges::max(corpus, {}, length).id, 64};
  }

  std::set<std::size_t>* widths;
};

struct Open : ModelCampaign {
  int fuzz(const Words& flags) {
    std::filesystem::remove_all(dir / "out");
    widths.clear();
    return fuzz_parts(
        flags + Words{"-i", dir.write("seed", "ab"), "--max-len", "8", "--execs", "20000"}, Flat{},
        Keep{NewEdges{} || NewFeatures{}}, Report{!Never{} && ComparesSeven{} && NewEdges{}},
        Schedulers{Longest{&widths}, QueueScheduler{}}, Stages{HavocStage{havoc_mutators()}});
  }

  std::set<std::size_t> widths;
};

TEST_CASE_FIXTURE(Open, "an observer's features are kept and scheduled, unless they are off") {
  REQUIRE(fuzz({}) == 0);
  CHECK(saved("queue").size() == 8);
  CHECK(widths == std::set<std::size_t>{2});

  for (const Words& off : {Words{"--coverage", "edges"}, Words{"--disable", "lengths"}}) {
    REQUIRE(fuzz(off) == 0);
    CHECK(saved("queue").size() == 1);
    CHECK(widths == std::set<std::size_t>{1});
  }
  for (const Words& other : {Words{"--scheduler", "queue"}, Words{"--disable", "longest"}}) {
    REQUIRE(fuzz(other) == 0);
    CHECK(widths.empty());
  }
}

TEST_CASE_FIXTURE(Open, "an oracle gets what it requests under havoc, and names its finding") {
  REQUIRE(fuzz({}) == 0);
  REQUIRE(saved("crashes").size() == 1);
  CHECK(saved("crashes")[0][0] == 7);
  CHECK(contains(files_in(dir / "out/crashes")[0].native(), ",by:compares-seven"));

  REQUIRE(fuzz({"--disable", "compares-seven"}) == 0);
  CHECK(contains(files_in(dir / "out/crashes").at(0).native(), ",by:never"));
  REQUIRE(fuzz({"--disable", "compares-seven,never"}) == 0);
  CHECK(saved("crashes").empty());
}

}  // namespace
}  // namespace test
}  // namespace braid
