// The parser of --call, and the names that errors offer.
#include <braid/executors/library/calls.hpp>

#include <algorithm>

#include <doctest/doctest.h>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>
#include <braid/executors/library/suggestions.hpp>

#include "support/command.hpp"
#include "support/errors.hpp"

namespace braid::test {
namespace {

using namespace library;

std::string source_of(const Value& value) {
  using enum Value::Kind;
  if (value.kind == number) return std::to_string(value.number);
  if (value.kind == variable) return value.text;
  if (value.kind == address) return "& " + value.text;
  if (value.kind != text) {
    return Words{"data", "size", "string", "path"}.at(static_cast<std::size_t>(value.kind));
  }
  constexpr std::string_view digits = "0123456789abcdef";
  std::string literal = "\"";
  for (const std::uint8_t each : view_of(value.text)) {
    literal += {'\\', 'x', digits[each / 16], digits[each % 16]};
  }
  return literal + '"';
}

std::string source_of(const Calls& calls) {
  std::string source;
  for (const Statement& each : calls.statements) {
    if (each.condition) {
      source += (each.is_negated ? "if (!" : "if (") + source_of(*each.condition) + ") ";
    }
    if (!each.result.empty()) source += each.result + " = ";
    std::string values;
    for (const Value& value : each.arguments) {
      values += (values.empty() ? "" : ", ") + source_of(value);
    }
    source += each.function.empty() ? values + ";" : each.function + "(" + values + ");";
  }
  return source;
}

// Its calls have conditions, so that the parser adds none.
Calls random_calls(Random& random) {
  const auto below = [&](std::size_t count) { return random.next() % count; };
  Words variables = {"a"};
  const auto value = [&] {
    Value made{static_cast<Value::Kind>(below(8)), static_cast<std::int64_t>(random.next())};
    made.text = variables[below(variables.size())];
    if (made.kind == Value::Kind::text) made.text.assign(below(4), static_cast<char>(below(256)));
    return made;
  };
  Calls calls;
  calls.statements.push_back({{}, false, "a", "start", {}});
  for (std::size_t count = below(6); count > 0; --count) {
    Statement made{value(), below(2) == 0, "v" + std::to_string(count), "", {value()}};
    if (below(4) > 0) {
      made.function = "f_" + std::to_string(below(9));
      made.arguments.resize(below(Calls::max_arguments + 1));
      std::ranges::generate(made.arguments, value);
    }
    variables.push_back(made.result);
    calls.statements.push_back(made);
  }
  return calls;
}

std::string error_in(std::string_view source, unsigned word_size = 8) {
  return usage_error_of([&] { std::ignore = parse_calls(source, word_size); });
}

TEST_CASE("random calls read back as they were written") {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string source = source_of(random_calls(random));
    REQUIRE(source_of(parse_calls(source)) == source);
  }
}

TEST_CASE("damaged calls are read or get one line that points at a place") {
  Random random(2);
  const auto below = [&](std::size_t count) { return random.next() % count; };
  constexpr std::string_view marks = "();,=&!\"\\-0x. \na";
  int refused = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string source = source_of(random_calls(random));
    const char added = below(4) == 0 ? static_cast<char>(below(256)) : marks[below(marks.size())];
    source.replace(below(source.size()), below(3), below(2), added);
    if (below(4) == 0) source.resize(below(source.size() + 1));
    INFO(source);
    const std::string error = error_in(source);
    if (error.empty()) {
      const std::string plain = source_of(parse_calls(source));
      REQUIRE(source_of(parse_calls(plain)) == plain);
      continue;
    }
    ++refused;
    constexpr std::string_view start = "--call is malformed at character ";
    REQUIRE(error.starts_with(start));
    REQUIRE(std::stoul(error.substr(start.size())) <= source.size() + 1);
    REQUIRE(!contains(error, "\n"));
  }
  CHECK(refused > 1000);
  CHECK(refused < 4900);
}

TEST_CASE("an error in the calls shows its place and the fix") {
  const auto repeated = [](const std::string& part, std::size_t count) {
    std::string all;
    while (count-- > 0) all += part;
    return all;
  };
  const std::vector<Words> rows = {
      {" ", " <HERE>", "expected a call"},
      {"parse", "parse<HERE>", "expected '('"},
      {"f(data size)", "f(data <HERE>size)", "expected ',' or ')'"},
      {"f(data,)", "f(data,<HERE>)", "expected data, size"},
      {"f() g()", "f() <HERE>g()", "expected ';'"},
      {"f(buf)", "f(<HERE>buf)", "'buf' has no value yet"},
      {"x = f(x)", "f(<HERE>x)", "'x' has no value yet"},
      {"f(g(data))", "f(<HERE>g(", "make it first"},
      {"f(&size)", "f(<HERE>&size", "'copy = size'"},
      {"data = f()", "<HERE>data", "not a variable"},
      {"f(1.5)", "f(<HERE>1.5", "whole number"},
      {"f(0x)", "f(<HERE>0x", "whole number"},
      {"f(18446744073709551616)", "f(<HERE>18", "64 bits"},
      {"f(\"rb)", "f(<HERE>\"rb", "no closing quote"},
      {R"(f("\q"))", R"(<HERE>\q)", "the escapes are"},
      {"if (size > 1) f()", "<HERE>> 1", "a condition is"},
      {"f(" + repeated("0,", 16) + "7)", "<HERE>7", "at most 16 arguments"},
      {repeated("f();", 100) + "g()", "<HERE>g", "at most 100 calls"},
      {repeated(" ", 70'000), "<HERE>", "at most 65,536 characters"}};
  for (const Words& row : rows) {
    const std::string error = error_in(row[0]);
    CHECK_MESSAGE((contains(error, row[1]) && contains(error, row[2])), error);
  }
  CHECK(contains(error_in("f(0x100000000)", 4), "32 bits"));
  CHECK(error_in("f(0xffffffff, -2147483648)", 4).empty());
}

TEST_CASE("constants in calls mean what they do in C") {
  CHECK(source_of(parse_calls(R"(f(010, 0x1F, -1, NULL, "\n;\"\x41"))")) ==
        R"(f(8, 31, -1, 0, "\x0a\x3b\x22\x41");)");
}

TEST_CASE("only a first argument that the input has decided guards a call") {
  CHECK(source_of(parse_calls("c = new(); h = open(c, path, &o); a(c); a(h); a(o); a(c, h); "
                              "if (1) a(h); h = 0; a(h)")) ==
        "c = new();h = open(c, path, & o);a(c);if (h) a(h);if (o) a(o);a(c, h);"
        "if (1) a(h);h = 0;a(h);");
}

TEST_CASE("the names on offer are the nearest, and those that parse") {
  const Words names = {"doc_free",        "doc_version",   "doc_parse_memory",
                       "doc_parser_init", "doc_load_file", "_ZN3doc6Reader6decodeEPKcm"};
  CHECK(nearest_names("doc_parse_memroy", names).front() == "doc_parse_memory");
  CHECK(nearest_names("DOC_FREE", names).front() == "doc_free");
  CHECK(nearest_names("decode", names).front() == names.back());
  CHECK(likely_entry_points(names).front() == "doc_parse_memory");
  CHECK(likely_entry_points(names).back() == "doc_version");
}

}  // namespace
}  // namespace braid::test
