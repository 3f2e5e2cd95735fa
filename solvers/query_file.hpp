// Reads the query files of the original Fuzzy-SAT, through Z3's SMT-LIB parser.
//
// Each top-level `assert` is a query of its own. If it is an `and`, its first argument is the
// negated branch and the rest are the path; otherwise all of it is the branch.
//
// It also reads standard problems, which declare constants of their own and no input byte. Each
// `check-sat` is then a query, whose path is the asserts in force.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <braid/solvers/expr/pool.hpp>
#include <braid/solvers/variables.hpp>

namespace braid::solvers {

struct Query {
  std::size_t line = 0;  // Where it starts.
  Expr branch{};
  std::vector<Expr> path{};
  // If not empty, why the query cannot be represented: an unsupported sort or operator.
  std::string error{};
};

struct QueryFile {
  static constexpr std::size_t max_bytes = std::size_t{1} << 30;
  static constexpr std::size_t max_nesting = 100'000;  // The depth of parentheses.

  // Throws a QueryError, which names the query and the line, if the text is not well formed.
  [[nodiscard]] static std::vector<Query> parse(std::string text, ExprPool& pool);

  // The same, but it takes standard problems too. A file that declares nothing, or input bytes
  // among other constants, could be of either form, and is taken for a standard problem unless it
  // `has_seed`.
  [[nodiscard]] static QueryFile read(std::string text, ExprPool& pool, bool has_seed);

  std::vector<Query> queries;
  std::optional<Variables> variables{};  // Of a standard problem.
};

}  // namespace braid::solvers
