#include <braid/solvers/z3/names.hpp>

#include <algorithm>

namespace braid::solvers::detail {
namespace {

// Whether the two texts have the same tokens.
bool read_alike(std::string_view a, std::string_view b) {
  if (a == b) return true;
  Lexer first{std::string{"("}.append(a)};
  Lexer second{std::string{"("}.append(b)};
  Command x;
  Command y;
  return first.read(x) && second.read(y) && std::ranges::equal(x, y, {}, symbol_of, symbol_of);
}

}  // namespace

std::string_view symbol_of(const Token& token) {
  const std::string_view text = token.text;
  return text.starts_with('|') ? text.substr(1, text.size() - 2) : text;
}

bool Names::introduce(std::span<const Token> command) {
  if (command.size() < 4 || command[2].text == "(") return true;  // Z3 will say what is wrong.
  auto rest = command.subspan(3);
  // A function without arguments is a constant.
  if (command[1].text.ends_with("-fun") && rest[0].text == "(" && rest[1].text == ")") {
    rest = rest.subspan(2);
  }
  const std::string_view name = symbol_of(command[2]);
  const Meaning meaning{{rest.front().text.begin(), rest.back().text.end()},
                        command[1].text.starts_with("define-"),
                        scope_};
  const auto [entry, is_new] = meanings_.emplace(name, meaning);
  if (is_new) return true;

  // The same definition can mean something else, if a name in it has been defined again.
  Meaning& earlier = entry->second;
  const bool has_lapsed = earlier.scope != scope_;
  if (!(has_lapsed && meaning.is_definition) && read_alike(earlier.text, meaning.text))
    return false;
  if (has_lapsed)
    spellings_[name] = std::string{"|"}.append(name) + " #" + std::to_string(scope_) + "|";
  earlier = meaning;
  return true;
}

std::string_view Names::spelling(const Token& token) const {
  if (spellings_.empty()) return token.text;
  const auto renamed = spellings_.find(symbol_of(token));
  return renamed != spellings_.end() ? std::string_view{renamed->second} : token.text;
}

}  // namespace braid::solvers::detail
