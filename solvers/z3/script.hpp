// Prepares the text of a query file for Z3's parser.
//
// That parser is an interpreter: it would run whatever commands the file holds, and take as long
// as they ask. So commands that merely drive a solver are dropped, and unknown or ruinous ones are
// refused. It also walks a term's whole DAG at each `define-fun`, which is quadratic on a chain of
// them, so a shared term is passed as a constant and an equation instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace braid::solvers::detail {

struct Script {
  struct Assertion {
    bool is_query;     // Otherwise it is `(= name term)`, for a shared term.
    bool is_equation;  // Z3 reads `(= a b c)` as an `and`, which is not a branch and a path.
    std::size_t line;
  };

  // A line of the file, and the query that it is part of or leads up to.
  struct Place {
    std::size_t query;
    std::size_t line;

    [[nodiscard]] std::string prefix() const;  // "query 3 (line 9): "
  };

  struct Constant {
    std::string name;      // As the file writes it.
    std::string spelling;  // In `text`.
    std::size_t checks;    // The check-sats before it.
    bool is_input_byte;    // By its name and sort.
  };

  // A command that says which of the asserts make up a standard problem.
  struct Step {
    enum class Kind : std::uint8_t { push, pop, reset, check, check_assuming, exit };

    Kind kind;
    std::size_t levels;   // Of a push or a pop.
    std::size_t queries;  // The asserts before it.
    std::size_t line;
  };

  std::string text;           // Each command starts a line, so that a line tells the query.
  std::vector<Place> places;  // One for each line of `text`.
  std::vector<Assertion> assertions;
  std::vector<Step> steps;
  std::vector<Constant> constants;
};

// Throws a QueryError that names the query and the line.
[[nodiscard]] Script prepare_script(std::string text);

}  // namespace braid::solvers::detail
