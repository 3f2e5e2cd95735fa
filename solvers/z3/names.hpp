// The names that a query file declares and defines.
//
// Z3 is never shown `pop` or `reset`, which would drop the queries with the names. So a name that
// is defined again after one of them is given to Z3 under a new spelling.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include <braid/solvers/z3/lexer.hpp>

namespace braid::solvers::detail {

// `|x|` and `x` are the same symbol.
[[nodiscard]] std::string_view symbol_of(const Token& token);

class Names {
 public:
  // Records a declaration or a definition. Returns false if it only repeats an earlier one, as in
  // files that were joined, or dumped query by query.
  [[nodiscard]] bool introduce(std::span<const Token> command);
  void end_scope() { ++scope_; }

  [[nodiscard]] std::string_view spelling(const Token& token) const;

 private:
  struct Meaning {
    std::string_view text;  // From after the name to the end of the command.
    bool is_definition;
    std::size_t scope;
  };

  std::unordered_map<std::string_view, Meaning> meanings_;
  std::unordered_map<std::string_view, std::string> spellings_;
  std::size_t scope_ = 0;
};

}  // namespace braid::solvers::detail
