// Turns Z3's expressions into Braid's, for engines that build theirs with Z3 and for its parser.
//
// Input byte i is the 8-bit constant that Z3 prints as `k!i`: named by that string, or by the
// integer symbol i. The importer holds a reference to each AST that it has seen, so a shared term
// is translated once.
#pragma once

#include <unordered_map>
#include <vector>

#include <z3.h>

#include <braid/solvers/expr/pool.hpp>

namespace braid::solvers {

class Z3Importer {
 public:
  // The context must outlive the importer.
  Z3Importer(Z3_context context, ExprPool& pool) : context_(context), pool_(pool) {}
  ~Z3Importer();
  Z3Importer(const Z3Importer&) = delete;
  Z3Importer& operator=(const Z3Importer&) = delete;

  // A Boolean becomes one bit. Throws a QueryError that names an unsupported sort or operator.
  [[nodiscard]] Expr import(Z3_ast root);

  // Makes the constant `name` stand for `term`. If the term is unsupported, using the name throws.
  void define(Z3_ast name, Z3_ast term);
  void define(Z3_ast name, Expr meaning);
  // Throws a QueryError for a sort that is not supported.
  [[nodiscard]] unsigned width(Z3_ast ast) const;

 private:
  [[nodiscard]] Z3_app checked_application(Z3_ast ast) const;
  [[nodiscard]] Expr translate(Z3_ast ast, const std::vector<Expr>& operands);
  [[nodiscard]] Expr input(Z3_func_decl declaration, unsigned width);

  Z3_context context_;
  ExprPool& pool_;
  std::unordered_map<Z3_ast, Expr> imported_;
  std::unordered_map<Z3_ast, QueryError> unsupported_;
};

}  // namespace braid::solvers
