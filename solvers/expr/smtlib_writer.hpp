// Writes queries as SMT-LIB, in the form that `fuzzy-sat` and the original Fuzzy-SAT read.
//
// Input byte i is the constant `k!i`, and each query is one `assert` of the branch and its path.
// Every shared term is defined once, so the text grows with the DAG and not with the tree.
#pragma once

#include <iosfwd>
#include <span>

#include <braid/solvers/expr/pool.hpp>
#include <braid/solvers/expr/sparse_map.hpp>

namespace braid::solvers {

// All of a writer's expressions come from one pool.
class SmtLibWriter {
 public:
  explicit SmtLibWriter(std::ostream& out) : out_(out) {}

  void write(Expr branch, std::span<const Expr> path = {});

 private:
  void define(Expr root);

  std::ostream& out_;
  SparseSet defined_;
};

// The operator's name in SMT-LIB; empty for the leaves.
[[nodiscard]] const char* smtlib_name(Op op);

}  // namespace braid::solvers
