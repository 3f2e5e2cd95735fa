// Cuts SMT-LIB text into top-level commands, and those into tokens.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace braid::solvers::detail {

struct Token {
  std::string_view text;  // A parenthesis, a word, or a string or symbol with its quotes.
  std::size_t line;       // Counting from 1.
};

// The tokens of one command, from its opening parenthesis to the one that matches it.
using Command = std::vector<Token>;

struct SyntaxError : std::runtime_error {
  SyntaxError(std::size_t where, const std::string& what) : runtime_error(what), line(where) {}
  std::size_t line;
};

class Lexer {
 public:
  // Accepts UTF-8 and UTF-16, any line ends, and the invisible characters that editors leave.
  explicit Lexer(std::string text);
  Lexer(const Lexer&) = delete;
  Lexer& operator=(const Lexer&) = delete;

  // Returns false at the end of the text. Tokens last as long as the lexer. Throws a SyntaxError.
  bool read(Command& command);

 private:
  std::optional<Token> next();
  [[nodiscard]] std::size_t token_length() const;

  std::string text_;
  std::string_view rest_;
  std::size_t line_ = 1;
};

}  // namespace braid::solvers::detail
