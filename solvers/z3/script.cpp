#include <braid/solvers/z3/script.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <span>
#include <unordered_map>

#include <braid/solvers/expr/pool.hpp>
#include <braid/solvers/z3/lexer.hpp>
#include <braid/solvers/z3/names.hpp>

namespace braid::solvers::detail {
namespace {

using namespace std::literals;
using Tokens = std::span<const Token>;

constexpr std::array declarations{"declare-const"sv, "declare-fun"sv, "define-const"sv,
                                  "define-fun"sv,    "define-sort"sv, "declare-sort"sv};
constexpr std::array ignored{"push"sv, "echo"sv, "eval"sv, "exit"sv};
constexpr std::array ignored_prefixes{"set-"sv, "get-"sv, "check-sat"sv};
// After these, a name may be defined again.
constexpr std::array scope_ends{"pop"sv, "reset"sv, "reset-assertions"sv};

// A width over 128 bits fails only its own query. One over this fails the file, as it stalls Z3.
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

bool is_ignored(std::string_view command) {
  return std::ranges::count(ignored, command) > 0 ||
         std::ranges::any_of(ignored_prefixes, [&](auto p) { return command.starts_with(p); });
}

bool is_equation(Tokens term) {
  return term.size() > 1 && term[0].text == "(" && term[1].text == "=";
}

std::optional<Script::Step::Kind> step_of(std::string_view command) {
  using enum Script::Step::Kind;
  if (command == "check-sat-assuming") return check_assuming;
  if (command.starts_with("check-sat")) return check;
  if (command.starts_with("reset")) return reset;
  if (command == "push") return push;
  if (command == "pop") return pop;
  return command == "exit" ? std::optional(exit) : std::nullopt;
}

// A sort that has a name of its own is taken for a byte's.
bool is_input_byte(std::string_view name, Tokens sort) {
  const bool is_other_sort = sort[0].text == "Bool" || (sort.size() > 4 && sort[3].text != "8");
  return name.size() > 2 && name.starts_with("k!") && !is_other_sort &&
         name.find_first_not_of("0123456789", 2) == name.npos;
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
    // Z3 takes a backslash for an escape, and would end the symbol somewhere else.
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
    if (const auto kind = step_of(name)) {
      Script::Step& step = script_.steps.emplace_back(Script::Step{*kind, 1, queries_, line});
      std::from_chars(command[2].text.begin(), command[2].text.end(), step.levels);
      if (name.starts_with("check-sat")) ++checks_;
    }
    if (is_ignored(name)) return;
    if (std::ranges::count(scope_ends, name) > 0) return names_.end_scope();
    check_tokens(command);
    line_ = 0;
    if (name == "assert") {
      script_.assertions.push_back({true, is_equation(command.subspan(2)), command.front().line});
      write(command);
      ++queries_;
      return;
    }
    if (std::ranges::count(declarations, name) == 0) {
      throw SyntaxError(line, "the command '" + std::string{name} +
                                  "' is not supported; a query "
                                  "file holds declarations, definitions and asserts");
    }
    if (!names_.introduce(command)) return;
    expansions_.erase(symbol_of(command[2]));
    if (write_shared_term(command)) return;
    if (name == "define-fun") check_expansion(command);
    note_constant(command);
    write(command);
  }

  [[nodiscard]] std::size_t queries() const { return queries_; }

 private:
  void note_constant(Tokens command) {
    const bool is_function = command[1].text == "declare-fun";
    const std::size_t header = is_function ? 5 : 3;
    if ((!is_function && command[1].text != "declare-const") || command.size() < header + 2 ||
        (is_function && command[4].text != ")")) {
      return;
    }
    const Token& name = command[2];
    script_.constants.push_back({std::string(name.text), std::string(names_.spelling(name)),
                                 checks_, is_input_byte(symbol_of(name), command.subspan(header))});
  }

  void check_expansion(Tokens command) {
    std::uint64_t size = command.size();
    for (const Token& token : command) {
      if (const auto called = expansions_.find(symbol_of(token)); called != expansions_.end()) {
        size += called->second;
      }
    }
    if (size > max_expansion) {
      throw SyntaxError(command[2].line,
                        "this function expands to over 100000 tokens; name its "
                        "terms with define-funs that have no arguments");
    }
    expansions_[symbol_of(command[2])] = size;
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

    script_.assertions.push_back({false, is_equation(term), command.front().line});
    start_line(command.front().line);
    script_.text += "(declare-const ";
    write(name);
    write(rest.first(rest.size() - term.size()));
    script_.text += ")(assert (= ";
    write(name);
    write(term);
    script_.text += "))";
    return true;
  }

  void start_line(std::size_t line) {
    if (!script_.places.empty()) script_.text += '\n';
    script_.places.push_back({queries_, line_ = line});
  }

  void write(Tokens tokens) {
    for (const Token& token : tokens) {
      if (token.line > line_) start_line(token.line);
      const std::string_view text = names_.spelling(token);
      (script_.text += text) += ' ';
      for (auto breaks = std::ranges::count(text, '\n'); breaks > 0; --breaks) {
        script_.places.push_back({queries_, ++line_});
      }
    }
  }

  Script& script_;
  std::size_t line_ = 0;  // The file's line that is being written, or 0 between commands.
  std::size_t queries_ = 0;
  std::size_t checks_ = 0;
  Names names_;
  std::unordered_map<std::string_view, std::uint64_t> expansions_;
};

}  // namespace

std::string Script::Place::prefix() const {
  return "query " + std::to_string(query) + " (line " + std::to_string(line) + "): ";
}

Script prepare_script(std::string text) {
  Script script;
  Lexer lexer{std::move(text)};
  Rewriter rewriter{script};
  try {
    for (Command command; lexer.read(command);) rewriter.add(command);
  } catch (const SyntaxError& error) {
    throw QueryError(Script::Place{rewriter.queries(), error.line}.prefix() + error.what());
  }
  return script;
}

}  // namespace braid::solvers::detail
