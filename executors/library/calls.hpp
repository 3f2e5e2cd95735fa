// The language of --call (docs/guides/libraries.md):
//
//   calls     = statement { ";" statement } [ ";" ]
//   statement = [ "if" "(" [ "!" ] value ")" ] ( [ NAME "=" ] call | NAME "=" value )
//   call      = NAME "(" [ value { "," value } ] ")"
//   value     = "data" | "size" | "string" | "path" | NUMBER | TEXT | NAME | "&" NAME
//
// Every value is one machine word. A variable whose address is taken anywhere is the first word of
// a block of zeroed memory.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace braid::library {

struct Value {
  enum class Kind : std::uint8_t { data, size, string, path, number, text, variable, address };

  Kind kind = Kind::number;
  std::int64_t number = 0;
  std::string text{};  // Or the variable's name.
};

struct Statement {
  // The statement is skipped if this is zero or, with `is_negated`, if it is not.
  std::optional<Value> condition;
  bool is_negated = false;
  std::string result;    // Empty if it is dropped.
  std::string function;  // If this is empty, the result is the one argument.
  std::vector<Value> arguments;

  [[nodiscard]] bool uses(Value::Kind kind) const;
  [[nodiscard]] bool uses_input() const;
};

struct Calls {
  static constexpr std::size_t max_length = 1 << 16;
  static constexpr std::size_t max_statements = 100;
  static constexpr std::size_t max_arguments = 16;
  static constexpr std::int64_t block_size = 64 << 10;

  std::vector<Statement> statements;
  std::set<std::string> variables;
  std::set<std::string> blocks;  // The variables whose addresses are taken.

  [[nodiscard]] bool uses(Value::Kind kind) const;
};

// A call whose first argument is a variable that the input has decided gets that variable as its
// condition, unless it has one. Such an argument is nearly always a handle, which is null for most
// inputs. The crashes would be no bugs, and would keep those inputs out of the corpus.
//
// Throws a UsageError that points at the place. Numbers must fit words of `word_size` bytes.
[[nodiscard]] Calls parse_calls(std::string_view source, unsigned word_size = 8);

}  // namespace braid::library
