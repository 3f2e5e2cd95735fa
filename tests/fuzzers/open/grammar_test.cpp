// Grammars, their trees, and campaigns with --grammar.
#include <set>

#include <braid/stages/detail/grammar/reader.hpp>
#include <braid/stages/detail/grammar/tree_mutator.hpp>

#include "open_campaign.hpp"
#include "support/errors.hpp"

namespace braid::test {
namespace {

using namespace grammar;

// Ambiguous, and recursive on the left and on the right.
constexpr std::string_view sums =
    R"json({"<sum>": [["<sum>", "+", "<sum>"], ["(", "<sum>", ")"], ["x"]]})json";

Grammar parsed(std::string_view json) {
  std::vector<std::string> warnings;
  return parse_grammar(json, warnings);
}

std::string refusal_of(std::string_view json) {
  return usage_error_of([&] { (void)parsed(json); });
}

// Of generated trees, and of generations of their mutants.
Words texts_of(Grammar rules, std::size_t count) {
  TreeMutator mutator(std::move(rules));
  const Grammar& grammar = mutator.grammar();
  Random random(1);
  Words texts;
  Tree tree;
  while (texts.size() < count) {
    tree = tree.empty() || random.one_in(8) ? mutator.generate(random)
                                            : mutator.mutate(std::move(tree), random);
    const std::vector<std::uint64_t> keys = keys_of(grammar, tree);
    REQUIRE(keys_of(grammar, tree_of(grammar, keys).value_or(Tree())) == keys);
    mutator.learn(tree, random);
    if (const auto text = unparse(grammar, tree, 2000)) texts.emplace_back(text_of(*text));
  }
  return texts;
}

Words shipped(const std::string& name, std::size_t count) {
  std::vector<std::string> warnings;
  Grammar grammar = load_grammar(name, warnings);
  CHECK(warnings.empty());
  return texts_of(std::move(grammar), count);
}

bool is_sum(std::string text) {
  for (std::string before; before != text;) {
    before = text;
    for (const std::string_view part : {"x+x", "(x)"}) {
      if (const auto at = text.find(part); at != text.npos) text.replace(at, 3, "x");
    }
  }
  return text == "x";
}

TEST_CASE("every tree and every mutant is of the grammar, in either form of file") {
  for (const std::string_view json :
       {sums, std::string_view(R"json([["S", "{S}+{S}"], ["S", "({S})"], ["S", "x"]])json")}) {
    const Words texts = texts_of(parsed(json), 1000);
    CHECK(std::ranges::all_of(texts, is_sum));
    CHECK(std::set(texts.begin(), texts.end()).size() > 300);
  }
}

TEST_CASE("the grammars that Braid has make what their languages' parsers read") {
  // Some texts break a rule that no context-free grammar can state, as a goto with no label does.
  const TempDir dir;
  const auto is_json = [](const std::string& text) { return nlohmann::json::accept(text); };
  const auto is_lua = [&](const std::string& text) {
    dir.write("text", text);
    return run_command({"lua5.4", "-e", "assert(loadfile('text'))"}, dir.path()).status == 0;
  };
  const auto is_sql = [&](const std::string& text) {
    dir.write("text", text);
    const Words command = {"sh", "-c", "ulimit -t 1; sqlite3 -safe :memory: <text >/dev/null"};
    return !contains(run_command(command, dir.path()).err, "syntax error");
  };
  CHECK(std::ranges::count_if(shipped("json", 200), is_json) > 140);
  CHECK(std::ranges::count_if(shipped("lua", 200), is_lua) > 140);
  CHECK(std::ranges::count_if(shipped("sql", 200), is_sql) > 140);
}

TEST_CASE("a grammar that cannot work is refused, naming the rule") {
  CHECK(contains(refusal_of(R"({"<a>": [["<b>"]], "<b>": [["<b>", "x"]]})"), "'<b>' never ends"));
  CHECK(contains(refusal_of(R"([["A", "{B}"]])"), "'B' has no rule"));
  CHECK(contains(refusal_of(R"([["A", "{"]])"), "'A' has a brace"));
  CHECK(contains(refusal_of(R"({"<a>": ["x"]})"), "'<a>' must be lists"));
  CHECK(contains(refusal_of(R"({"<a>": [["x"]], "<a>": [["y"]]})"), "'<a>' is there twice"));
  CHECK(contains(refusal_of("{}"), "no rule"));
  CHECK(contains(refusal_of(std::string(100'000, '[')), "too deeply"));

  nlohmann::json doubling = {{"<start>", {nlohmann::json::array({"0"})}}};
  for (int level = 0; level < 70; ++level) {
    const std::string next = std::to_string(level + 1);
    doubling[std::to_string(level)] = nlohmann::json::array({nlohmann::json::array({next, next})});
  }
  CHECK(contains(refusal_of(doubling.dump()), "smallest tree of '<start>'"));
}

TEST_CASE("a damaged grammar is read or refused, and one with a byte order mark is read") {
  CHECK(refusal_of("\xef\xbb\xbf" + std::string(sums) + "\r\n").empty());
  Random random(1);
  std::size_t refused = 0;
  for (int attempt = 0; attempt < 2000; ++attempt) {
    std::string damaged(sums);
    damaged[random.below(damaged.size())] = sums[random.below(sums.size())];
    refused += usage_error_of([&] { texts_of(parsed(damaged), 3); }).empty() ? 0U : 1U;
  }
  CHECK(refused > 500);
  CHECK(refused < 2000);
}

TEST_CASE("minimising a tree leaves what the test needs") {
  const TreeMutator mutator(parsed(sums));
  const auto text = [&](const Tree& tree) {
    return std::string(text_of(unparse(mutator.grammar(), tree, 1 << 20).value_or(Bytes())));
  };
  const auto passes = [&](const Tree& tree) { return contains(text(tree), "(("); };
  Random random(1);
  Tree tree;
  while (tree.size() < 20 || !passes(tree)) tree = mutator.generate(random);
  CHECK(text(mutator.minimise(tree, 1000, passes)).size() <= 9);
}

TEST_CASE_FIXTURE(OpenCampaign, "a grammar needs no seed, and its trees outlive a session") {
  const Words nested = {target("open/nested"), "@@"};
  const std::string file = dir.write("sums.json", sums);
  fuzz(Words{"--grammar", file, "--disable", "havoc", "--execs", "600", "--"} + nested);
  CHECK(files_in(results() / "forms").size() >= 3);

  resume({"--disable", "havoc", "--until-crash", "--execs", "50000"});
  CHECK(said("as before: --grammar=" + file));
  CHECK(has_aborted(nested));
  CHECK(stats()["parts"]["grammar"]["outdated_trees"] == 0);

  resume({"--grammar", "json", "--execs", "3000"});
  CHECK(stats()["parts"]["grammar"]["outdated_trees"] > 0);
  CHECK(attempt(Words{"--grammar", "yaml", "--"} + nested).status == 2);
}

}  // namespace
}  // namespace braid::test
