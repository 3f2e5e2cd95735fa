#include <braid/framework/command_line/dictionary.hpp>

#include <set>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <braid/framework/tokens.hpp>

#include "support/command.hpp"
#include "support/errors.hpp"

namespace braid::test {
namespace {

using namespace std::string_literals;

Words words_of(const Dictionary& dictionary) {
  Words words;
  for (const Bytes& token : dictionary.tokens) words.emplace_back(text_of(token));
  return words;
}

std::string warning_of(std::string_view line) {
  const Dictionary dictionary = parse_dictionary(line, "my.dict");
  REQUIRE(dictionary.warnings.size() == 1);
  return dictionary.warnings.front();
}

TEST_CASE("a dictionary may have labels, escapes, comments, CRLF and a byte order mark") {
  const std::string text =
      "\xef\xbb\xbf# comment\r\n\r\n\"bare\"\r\n  key_1 = \"a b\"  \n"
      R"(escapes="\x00\xfF\\\"")"
      "\nraw=\"é#\"";
  CHECK(words_of(parse_dictionary(text, "d")) == Words{"bare", "a b", "\0\xff\\\""s, "é#"});
}

TEST_CASE("empty and overlong tokens are counted, not refused") {
  const auto dictionary = parse_dictionary("\"\"\n\"" + std::string(129, 'x') + "\"\n\"ok\"", "d");
  CHECK(words_of(dictionary) == Words{"ok"});
  CHECK(dictionary.skipped == 2);
}

TEST_CASE("a malformed line is named, with the fix, and the rest loads") {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const auto dictionary = parse_dictionary(fmt::format("\"a\"{0}{0}word{0}\"b\"", end), "d");
    CHECK(words_of(dictionary) == Words{"a", "b"});
    CHECK(dictionary.warnings ==
          Words{"the dictionary 'd', line 3: skipped a token that is not in double quotes; write "
                "\"value\" or name=\"value\""});
  }
  for (const char* line : {"\"", "a=\"open", "a=shut\""})
    CHECK(contains(warning_of(line), "quotes"));
  CHECK(contains(warning_of("a@x=\"v\""), "level"));
}

TEST_CASE("a backslash that starts no escape is dropped from its token, as AFL++ does") {
  for (const auto& [line, token] : {std::pair{R"("\n")", "n"},
                                    {R"("\x4")", "x4"},
                                    {R"("\xzz\x41")", "xzzA"},
                                    {R"("\x-1")", "x-1"},
                                    {R"("a\")", "a"}}) {
    CHECK(contains(warning_of(line), "line 1: dropped a backslash"));
    CHECK(words_of(parse_dictionary(line, "d")) == Words{token});
  }
}

TEST_CASE("FILE@LEVEL takes the tokens up to that level") {
  const TempDir dir;
  const std::string file = dir.write("a@b.dict", "\"zero\"\nx@1=\"one\"\ny@2[0] = \"two\"\n");
  CHECK(words_of(load_dictionary(file)) == Words{"zero"});
  CHECK(words_of(load_dictionary(file + "@1")) == Words{"zero", "one"});
  CHECK(words_of(load_dictionary(dir.write("odd@2", "\"a\"\nx@1=\"b\""))) == Words{"a"});
}

TEST_CASE("each file of a folder is one token, as it is") {
  const TempDir dir;
  dir.write("a", "\"quoted\"\n");
  dir.write("b", "\0\1"s);
  dir.write("c", std::string(1000, 'x'));
  const Dictionary dictionary = load_dictionary(dir.path());
  CHECK(words_of(dictionary) == Words{"\"quoted\"\n", "\0\1"s});
  CHECK(dictionary.skipped == 1);
  CHECK(contains(usage_error_of([&] { std::ignore = load_dictionary(dir / "none"); }),
                 "none': No such file"));
}

TEST_CASE("learned tokens are unique and bounded, and outlast a session") {
  Tokens tokens;
  Random random(1);
  CHECK(tokens.pick(random).empty());
  CHECK(tokens.learn(view_of("first")));
  CHECK_FALSE(tokens.learn(view_of("first")));
  for (std::size_t count = 0; count < Tokens::max_learned; ++count) {
    tokens.learn(view_of(std::to_string(count)));
  }

  Tokens resumed;
  REQUIRE(Archive::load(Archive::save(tokens), resumed));
  resumed.start({Settings{}, {}, {}});
  CHECK_FALSE(resumed.learn(view_of("7")));
  std::set<std::string_view> picked;
  for (int count = 0; count < 50'000; ++count) picked.insert(text_of(resumed.pick(random)));
  CHECK(picked.size() == Tokens::max_learned);
  CHECK_FALSE(picked.contains("first"));
}

}  // namespace
}  // namespace braid::test
