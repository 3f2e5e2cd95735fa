#include <braid/executors/library/calls.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid::library {
namespace {

// In the order of Value::Kind.
constexpr std::array<std::string_view, 4> input_words = {"data", "size", "string", "path"};

bool is_digit(char each) { return each >= '0' && each <= '9'; }

bool is_in_word(char each) {
  return each == '_' || (each > 0 && std::isalnum(static_cast<unsigned char>(each)) != 0);
}

class Parser {
 public:
  Parser(std::string_view source, unsigned word_size) : source_(source), word_size_(word_size) {}

  Calls parse() {
    if (source_.size() > Calls::max_length) {
      fail(Calls::max_length,
           fmt::format("the calls may have at most {} characters", with_commas(Calls::max_length)));
    }
    do {
      if (calls_.statements.size() == Calls::max_statements) {
        fail(here(), fmt::format("there may be at most {} calls", Calls::max_statements));
      }
      add(statement());
      if (!at_end()) expect(';', "expected ';' before the next call");
    } while (!at_end());
    return std::move(calls_);
  }

 private:
  [[noreturn]] void fail(std::size_t position, std::string_view problem) const {
    constexpr std::size_t context = 24;
    const std::size_t start = position - std::min(position, context);
    throw UsageError(fmt::format("--call is malformed at character {}, in \"{}{}<HERE>{}{}\": {}",
                                 position + 1, start > 0 ? "..." : "",
                                 printable(source_.substr(start, position - start)),
                                 printable(source_.substr(position, context)),
                                 position + context < source_.size() ? "..." : "", problem));
  }

  // The position of the next token.
  std::size_t here() {
    return at_ = std::min(source_.find_first_not_of(" \t\r\n", at_), source_.size());
  }
  bool at_end() { return here() == source_.size(); }
  char peek() { return at_end() ? '\0' : source_[at_]; }

  bool accept(char wanted) {
    const bool is_there = peek() == wanted;
    if (is_there) ++at_;
    return is_there;
  }

  void expect(char wanted, std::string_view problem) {
    if (!accept(wanted)) fail(at_, problem);
  }

  std::string_view word() {
    const std::size_t start = here();
    while (at_ < source_.size() && is_in_word(source_[at_])) ++at_;
    return source_.substr(start, at_ - start);
  }

  std::string name(std::string_view problem) {
    if (!is_in_word(peek()) || is_digit(peek())) fail(at_, problem);
    return std::string(word());
  }

  void check_variable(const std::string& variable, std::size_t position) const {
    if (std::ranges::count(input_words, variable) > 0 || variable == "NULL" || variable == "if") {
      fail(position, fmt::format("'{0}' is not a variable; choose another name, or copy it with "
                                 "'copy = {0}'",
                                 variable));
    }
  }

  std::int64_t number() {
    const std::size_t start = here();
    const bool is_negative = accept('-');
    std::string_view digits = word();
    int base = digits.starts_with('0') ? 8 : 10;
    if (digits.starts_with("0x") || digits.starts_with("0X")) {
      base = 16;
      digits.remove_prefix(2);
    }
    std::uint64_t magnitude = 0;
    const char* const end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(end - digits.size(), end, magnitude, base);
    if (error == std::errc::invalid_argument || stop != end || peek() == '.') {
      fail(start, "expected a whole number, such as 12, -1 or 0x10");
    }
    const std::uint64_t largest = UINT64_MAX >> (64 - 8 * word_size_);
    if (error != std::errc() || magnitude > (is_negative ? largest / 2 + 1 : largest)) {
      fail(start, fmt::format("a number must fit the library's {} bits", 8 * word_size_));
    }
    return static_cast<std::int64_t>(is_negative ? -magnitude : magnitude);
  }

  // Reads what follows a backslash.
  char escaped() {
    constexpr std::string_view letters = "nrt0\\\"'";
    constexpr std::array meanings = {'\n', '\r', '\t', '\0', '\\', '"', '\''};
    const std::string_view rest = source_.substr(at_, 3);
    // In C, a digit after \0 would be a part of it.
    const bool is_octal = rest.size() > 1 && rest[0] == '0' && is_digit(rest[1]);
    if (!rest.empty() && !is_octal && letters.find(rest[0]) != std::string_view::npos) {
      return meanings.at(letters.find(source_[at_++]));
    }
    std::uint8_t byte = 0;
    const char* const end = rest.data() + rest.size();
    if (rest.size() < 3 || rest[0] != 'x' || std::from_chars(&rest[1], end, byte, 16).ptr != end) {
      fail(at_ - 1, R"(the escapes are \n, \r, \t, \0, \\, \" and \xNN)");
    }
    at_ += 3;
    return static_cast<char>(byte);
  }

  std::string text(std::size_t start) {
    std::string bytes;
    while (at_ < source_.size()) {
      const char each = source_[at_++];
      if (each == '"') return bytes;
      bytes += each == '\\' ? escaped() : each;
    }
    fail(start, "this text has no closing quote");
  }

  Value named_value(const std::string& given, std::size_t start) {
    if (peek() == '(') {
      fail(start, "a call cannot be inside another; make it first, as in 'x = f(); g(x)'");
    }
    if (const auto* input = std::ranges::find(input_words, given); input != input_words.end()) {
      return {static_cast<Value::Kind>(input - input_words.begin())};
    }
    if (given == "NULL") return {};
    if (!calls_.variables.contains(given)) {
      fail(start, fmt::format("'{0}' has no value yet; the input is data, size, string or path, "
                              "&{0} is new memory, and a macro must be written as its number",
                              given));
    }
    return {Value::Kind::variable, 0, given};
  }

  Value value() {
    const std::size_t start = here();
    if (accept('"')) return {Value::Kind::text, 0, text(start)};
    if (peek() == '-' || is_digit(peek())) return {Value::Kind::number, number()};
    if (!accept('&')) {
      return named_value(name("expected data, size, string, path, a number, a \"text\", an "
                              "earlier result or &name"),
                         start);
    }
    const std::string block = name("expected a name after '&'");
    check_variable(block, start);
    calls_.variables.insert(block);
    calls_.blocks.insert(block);
    return {Value::Kind::address, 0, block};
  }

  // Takes the next name if `mark` follows it, and otherwise nothing.
  std::string name_before(char mark) {
    const std::size_t start = here();
    const std::string_view found = is_digit(peek()) ? "" : word();
    if (!found.empty() && accept(mark)) return std::string(found);
    at_ = start;
    return {};
  }

  std::vector<Value> arguments() {
    std::vector<Value> values;
    if (accept(')')) return values;
    do {
      if (values.size() == Calls::max_arguments) {
        fail(here(), fmt::format("a call may have at most {} arguments", Calls::max_arguments));
      }
      values.push_back(value());
    } while (accept(','));
    expect(')', "expected ',' or ')'");
    return values;
  }

  Statement statement() {
    Statement parsed;
    std::size_t start = here();
    if (name_before('(') == "if") {
      parsed.is_negated = accept('!');
      parsed.condition = value();
      expect(')', "expected ')'; a condition is 'x' or '!x'");
      start = here();
    }
    at_ = start;
    parsed.result = name_before('=');
    check_variable(parsed.result, start);
    start = here();
    parsed.function = name_before('(');
    if (parsed.function == "if") fail(start, "a call may have one condition, at its start");
    if (!parsed.function.empty()) {
      parsed.arguments = arguments();
    } else if (!parsed.result.empty()) {
      parsed.arguments = {value()};
    } else {
      name("expected a call, such as 'parse(data, size)'");
      fail(here(), "expected '(' or '=', as in 'doc = parse(data, size)'");
    }
    return parsed;
  }

  void add(Statement added) {
    const std::vector<Value>& values = added.arguments;
    const bool is_call = !added.function.empty();
    if (is_call && !added.condition && !values.empty() && values[0].kind == Value::Kind::variable &&
        decided_by_input_.contains(values[0].text)) {
      added.condition = values[0];
    }
    has_used_input_ = has_used_input_ || added.uses_input();
    if (!added.result.empty()) calls_.variables.insert(added.result);
    decided_by_input_.erase(added.result);
    if (is_call && has_used_input_) {
      decided_by_input_.insert(added.result);
      for (const Value& each : values) {
        if (each.kind == Value::Kind::address) decided_by_input_.insert(each.text);
      }
    }
    calls_.statements.push_back(std::move(added));
  }

  std::string_view source_;
  unsigned word_size_;
  std::size_t at_ = 0;
  Calls calls_;
  bool has_used_input_ = false;
  std::set<std::string> decided_by_input_;
};

}  // namespace

bool Statement::uses(Value::Kind kind) const {
  return (condition && condition->kind == kind) ||
         std::ranges::count(arguments, kind, &Value::kind) > 0;
}

bool Statement::uses_input() const {
  using enum Value::Kind;
  return uses(data) || uses(size) || uses(string) || uses(path);
}

bool Calls::uses(Value::Kind kind) const {
  return std::ranges::any_of(statements, [&](const Statement& each) { return each.uses(kind); });
}

Calls parse_calls(std::string_view source, unsigned word_size) {
  return Parser(source, word_size).parse();
}

}  // namespace braid::library
