#include <braid/framework/dictionary.hpp>

#include <set>

#include <doctest/doctest.h>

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

std::string error_in(std::string_view text) {
  return usage_error_of([&] { std::ignore = parse_dictionary(text, "my.dict"); });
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

TEST_CASE("a malformed line is named, with the fix") {
  CHECK(error_in("\"ok\"\n\nword\n") ==
        "the dictionary 'my.dict', line 3: the token is not in double quotes; write \"value\" or "
        "name=\"value\"");
  for (const char* line : {"\"", "a=\"open", "a=shut\""}) CHECK(contains(error_in(line), "quotes"));
  for (const char* line : {R"("\n")", R"("\x4")", R"("\xzz")", R"("\x-1")", R"("a\")"}) {
    CHECK(contains(error_in(line), "line 1: a backslash"));
  }
  CHECK(contains(error_in("a@x=\"v\""), "level"));
}

TEST_CASE("FILE@LEVEL takes the tokens up to that level") {
  const TempDir dir;
  const std::string file = dir.write("a@b.dict", "\"zero\"\nx@1=\"one\"\ny@2 = \"two\"\n");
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
