#include <braid/solvers/z3/script.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <unordered_map>

#include <braid/solvers/expr/pool.hpp>
#include <braid/solvers/z3/lexer.hpp>

namespace braid::solvers::detail {
namespace {

using namespace std::literals;
using Tokens = std::span<const Token>;

constexpr std::array declarations{"declare-const"sv, "declare-fun"sv, "define-const"sv,
                                  "define-fun"sv,    "define-sort"sv, "declare-sort"sv};
constexpr std::array ignored{"set-logic"sv, "set-info"sv,  "set-option"sv, "check-sat"sv,
                             "get-model"sv, "get-value"sv, "get-info"sv,   "echo"sv,
                             "push"sv,      "pop"sv,       "reset"sv,      "reset-assertions"sv,
                             "exit"sv};

// A width beyond 128 bits costs only its own query. Z3 would labour over one beyond this.
constexpr std::uint64_t max_index = 4096;

// The tokens that one function with arguments may expand to, through those that it calls.
constexpr std::uint64_t max_expansion = 100'000;

// The number of tokens in the first term.
std::size_t term_length(Tokens tokens) {
  std::size_t length = 0;
  for (int depth = 0; length < tokens.size() && (length == 0 || depth > 0); ++length) {
    depth += tokens[length].text == "(" ? 1 : tokens[length].text == ")" ? -1 : 0;
  }
  return length;
}

void check_tokens(Tokens command) {
  for (bool indexed = false; const auto& [text, line] : command) {
    indexed = text == "_" || (indexed && text != ")");
    std::uint64_t index = 0;
    if (indexed &&
        (std::from_chars(text.begin(), text.end(), index).ec == std::errc::result_out_of_range ||
         index > max_index)) {
      throw SyntaxError(line, "a width or index is over 4096; bit-vectors may have up to 128 bits");
    }
    // Z3 takes it for an escape, and would end the symbol somewhere else.
    if (text.starts_with('|') && text.find('\\') != text.npos) {
      throw SyntaxError(line, "a quoted symbol cannot hold a backslash");
    }
  }
}

class Rewriter {
 public:
  explicit Rewriter(Script& script) : script_(script) {}

  void add(Tokens command) {
    const auto [name, line] = command[1];
    if (std::ranges::count(ignored, name) > 0) return;
    check_tokens(command);
    if (name == "assert") {
      script_.assertions.push_back({true, command.front().line, command.back().line});
      return write(command);
    }
    if (std::ranges::count(declarations, name) == 0) {
      throw SyntaxError(line, "the command '" + std::string{name} +
                                  "' is not supported; a query "
                                  "file holds declarations, definitions and asserts");
    }
    if (!is_repeat(command) && !write_shared_term(command)) {
      if (name == "define-fun") check_expansion(command);
      write(command);
    }
  }

 private:
  // Files that were joined, or dumped query by query, declare the same bytes again.
  bool is_repeat(Tokens command) {
    const std::string_view text{command.front().text.begin(), command.back().text.end()};
    const auto [earlier, is_new] = declared_.emplace(command[2].text, text);
    return !is_new && earlier->second == text;
  }

  void check_expansion(Tokens command) {
    std::uint64_t size = command.size();
    for (const Token& token : command) {
      if (const auto called = expansions_.find(token.text); called != expansions_.end()) {
        size += called->second;
      }
    }
    if (size > max_expansion) {
      throw SyntaxError(command[2].line,
                        "this function expands to over 100000 tokens; name its "
                        "terms with define-funs that have no arguments");
    }
    expansions_[command[2].text] = size;
  }

  // (define-fun NAME () SORT TERM) becomes (declare-const NAME SORT)(assert (= NAME TERM)).
  bool write_shared_term(Tokens command) {
    const bool is_function = command[1].text == "define-fun";
    if (!is_function && command[1].text != "define-const") return false;
    const std::size_t header = is_function ? 5 : 3;
    if (command.size() < header + 3 ||
        (is_function && (command[3].text != "(" || command[4].text != ")"))) {
      return false;
    }
    const Tokens name = command.subspan(2, 1);
    const Tokens rest = command.subspan(header, command.size() - header - 1);
    const Tokens term = rest.subspan(term_length(rest));
    if (term.empty() || term_length(term) != term.size()) return false;

    script_.assertions.push_back({false, command.front().line, command.back().line});
    script_.text += "(declare-const ";
    write(name);
    write(rest.first(rest.size() - term.size()));
    script_.text += ")(assert (= ";
    write(name);
    write(term);
    script_.text += "))";
    return true;
  }

  void write(Tokens tokens) {
    for (const auto& [text, line] : tokens) {
      for (; line_ < line; ++line_) script_.text += '\n';
      (script_.text += text) += ' ';
      line_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
    }
  }

  Script& script_;
  std::size_t line_ = 1;
  std::unordered_map<std::string_view, std::string_view> declared_;
  std::unordered_map<std::string_view, std::uint64_t> expansions_;
};

}  // namespace

std::string Script::place_of(std::size_t line) const {
  const auto query = std::ranges::count_if(assertions, [line](const Assertion& earlier) {
    return earlier.is_query && earlier.last_line < line;
  });
  return "query " + std::to_string(query) + " (line " + std::to_string(line) + "): ";
}

Script prepare_script(std::string text) {
  Script script;
  Lexer lexer{std::move(text)};
  Rewriter rewriter{script};
  try {
    for (Command command; lexer.read(command);) rewriter.add(command);
  } catch (const SyntaxError& error) {
    throw QueryError(script.place_of(error.line) + error.what());
  }
  return script;
}

}  // namespace braid::solvers::detail
