#include <braid/solvers/z3/lexer.hpp>

#include <algorithm>
#include <array>

#include <braid/solvers/query_file.hpp>

namespace braid::solvers::detail {
namespace {

using namespace std::literals;

// A byte-order mark, which joined files have anywhere, and a no-break space.
constexpr std::array invisible{"\xef\xbb\xbf"sv, "\xc2\xa0"sv};

// How much of a stray word a message shows.
constexpr std::size_t max_shown = 20;

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool ends_word(char c) {
  return is_blank(c) || c == '(' || c == ')' || c == ';' || c == '"' || c == '|';
}

// SMT-LIB is ASCII outside comments and strings, so other characters need only keep their place.
std::string from_utf16(std::string_view text, bool big_endian) {
  std::string narrow;
  for (std::size_t i = 2; i + 1 < text.size(); i += 2) {
    narrow += text[big_endian ? i : i + 1] == 0 ? text[big_endian ? i + 1 : i] : '?';
  }
  return narrow;
}

std::string normalised(std::string text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = from_utf16(text, text.front() == '\xfe');
  }
  for (auto at = text.find('\r'); at != text.npos; at = text.find('\r', at)) {
    text[at] = text[at + 1] == '\n' ? ' ' : '\n';
  }
  for (const std::string_view mark : invisible) {
    for (auto at = text.find(mark); at != text.npos; at = text.find(mark, at)) {
      std::fill_n(&text[at], mark.size(), ' ');
    }
  }
  return text;
}

}  // namespace

Lexer::Lexer(std::string text) : text_(normalised(std::move(text))), rest_(text_) {}

std::size_t Lexer::token_length() const {
  const char first = rest_.front();
  if (first == '(' || first == ')') return 1;
  if (first != '"' && first != '|') {
    return static_cast<std::size_t>(std::ranges::find_if(rest_, ends_word) - rest_.begin());
  }
  // A doubled quote continues a string.
  std::size_t close = rest_.find(first, 1);
  while (first == '"' && close != rest_.npos && rest_.substr(close).starts_with("\"\"")) {
    close = rest_.find(first, close + 2);
  }
  if (close == rest_.npos) throw SyntaxError(line_, "this "s + first + " is never closed");
  return close + 1;
}

std::optional<Token> Lexer::next() {
  while (!rest_.empty() && (is_blank(rest_.front()) || rest_.front() == ';')) {
    if (rest_.front() == '\n') ++line_;
    rest_.remove_prefix(rest_.front() == ';' ? std::min(rest_.find('\n'), rest_.size()) : 1);
  }
  if (rest_.empty()) return {};
  const Token token{rest_.substr(0, token_length()), line_};
  if (token.text.find('\0') != token.text.npos) {
    throw SyntaxError(line_, "a NUL byte; the file is damaged or is not SMT-LIB text");
  }
  line_ += static_cast<std::size_t>(std::ranges::count(token.text, '\n'));
  rest_.remove_prefix(token.text.size());
  return token;
}

bool Lexer::read(Command& command) {
  const auto first = next();
  if (!first) return false;
  if (first->text != "(") {
    throw SyntaxError(first->line, "expected an SMT-LIB command such as (assert ...), but found '" +
                                       std::string{first->text.substr(0, max_shown)} + "'");
  }
  command.assign({*first});
  for (std::size_t depth = 1; depth > 0;) {
    const auto token = next();
    if (!token)
      throw SyntaxError(first->line, "this command is never closed; is the file cut short?");
    command.push_back(*token);
    if (token->text == ")") --depth;
    if (token->text == "(" && ++depth > QueryFile::max_nesting) {
      throw SyntaxError(line_, "nested more than " + std::to_string(QueryFile::max_nesting) +
                                   " deep; name the inner terms with define-fun");
    }
  }
  return true;
}

}  // namespace braid::solvers::detail
