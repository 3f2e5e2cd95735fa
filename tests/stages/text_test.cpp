#include <set>

#include <doctest/doctest.h>

#include <braid/stages/detail/numbers/numerals.hpp>
#include <braid/stages/detail/text/recombiner.hpp>

namespace braid::test {
namespace {

using namespace text;

const std::string script = "a = f(1, \"x)\", g[2].h(3));\nif a then\n  show(a)\nend\nb = 2\n";

Fragments fragments_of(const std::vector<std::string>& texts) {
  Fragments fragments;
  std::uint32_t edge = 0;
  for (const std::string& each : texts)
    fragments.consider(each, "", {}, std::vector{EdgeHit{++edge & 0xff, 1}});
  while (fragments.has_finds())
    fragments.reduce_find([](const std::string&) { return std::pair<Execution, Coverage>(); });
  return fragments;
}

TEST_CASE("a document's pieces are balanced, and a quoted bracket is text") {
  const Document document(script);
  const auto at = [&](const char* part) { return document.position_at(script.find(part)); };
  CHECK(document.text_of(document.operand_at(at("g["))) == "g[2].h(3)");
  CHECK(document.text_of(document.item_around(at("\"x"))) == "\"x)\"");
  CHECK(document.text_of(document.run_from(at("1,"), 99)) == "1, \"x)\", g[2].h(3)");
  CHECK(document.text_of(document.statement_around(at("3"))) == "a = f(1, \"x)\", g[2].h(3));\n");
  CHECK(document.text_of(document.statement_around(at("then"))) == "if a then\n  show(a)\nend\n");
}

TEST_CASE("a fragment keeps only the statements that its edges need") {
  const auto keeps = [](const std::string& rest) {
    return rest.find("b = 2") != std::string::npos;
  };
  CHECK(reduced(Document(script), keeps).text().find_first_of("(s") == std::string::npos);
}

TEST_CASE("recombining keeps brackets balanced, and brings in the program's words") {
  Random random(1);
  Fragments fragments = fragments_of({"f(1, [2, g(x)]);\nh({a, b});\n", "k(y) + 3;\n"});
  Vocabulary vocabulary;
  vocabulary.read(view_of({"f\0launch\0\x01\x02zz\x80\0", 15}));
  int balanced = 0;
  int with_word = 0;
  constexpr int rounds = 2000;
  for (int round = 0; round < rounds; ++round) {
    const std::string mutant =
        recombined(fragments.neglected(random), {fragments, vocabulary, {}, random});
    const auto count = [&](char letter) { return std::ranges::count(mutant, letter); };
    // A string may have any letter.
    balanced += count('"') > 0 || (count('(') == count(')') && count('[') == count(']'));
    with_word += mutant.find("launch(") != std::string::npos;
  }
  CHECK(balanced == rounds);
  CHECK(with_word > rounds / 50);
}

TEST_CASE("any bytes can be cut up, reduced and recombined") {
  constexpr std::string_view alphabet = "()[]{},;\n\n  \t\"'\\.a1+\x80";
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string noise(random.between(1, 24), ' ');
    for (char& letter : noise) letter = random.pick(alphabet);
    const Document document(noise);
    for (std::size_t position = 0; position < document.size(); ++position) {
      for (const Piece piece : {document.operand_at(position), document.item_around(position),
                                document.statement_around(position)}) {
        REQUIRE((piece.first <= piece.last && piece.last <= document.size()));
      }
    }
    CHECK(reduced(document, [&](const std::string&) { return random.one_in(2); }).size() <=
          document.size());
    Fragments fragments = fragments_of({noise, "a"});
    for (int left = 8; left > 0; --left)
      CHECK(recombined(fragments.neglected(random), {fragments, {}, {}, random}).size() < 1 << 20);
  }
}

TEST_CASE("widening a numeral keeps its value and all around it") {
  CHECK(text_of(operands::with_wide_numerals(view_of("x=-7 12345678901;3"))) ==
        "x=-0000000007 12345678901;0000000003");
}

}  // namespace
}  // namespace braid::test
