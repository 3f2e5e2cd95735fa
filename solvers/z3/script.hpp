// Prepares the text of a query file for Z3's parser.
//
// That parser is an interpreter: it would run whatever commands the file holds, and take as long
// as they ask. So commands that merely drive a solver are dropped, and unknown or ruinous ones are
// refused. It also walks a term's whole DAG at each `define-fun`, which is quadratic on a chain of
// them, so a shared term is passed as a constant and an equation instead.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace braid::solvers::detail {

struct Script {
  struct Assertion {
    bool is_query;  // Otherwise it is `(= name term)`, for a shared term.
    std::size_t first_line;
    std::size_t last_line;
  };

  std::string text;  // Every token is on its original line.
  std::vector<Assertion> assertions;

  // "query 3 (line 9): ", for the query that a line is part of or leads up to.
  [[nodiscard]] std::string place_of(std::size_t line) const;
};

// Throws a QueryError that names the query and the line.
[[nodiscard]] Script prepare_script(std::string text);

}  // namespace braid::solvers::detail
