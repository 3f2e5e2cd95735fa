// Walks over an expression's DAG. They keep their own stack, so any depth is safe.
#pragma once

#include <boost/container/small_vector.hpp>

#include <braid/solvers/expr/pool.hpp>
#include <braid/solvers/expr/sparse_map.hpp>

namespace braid::solvers {

// Deep enough for most expressions to be walked without allocating.
using ExprStack = boost::container::small_vector<ExprId, 64>;

// Calls `visit` for each node that is not `done`, after its operands. `visit` must make it done.
void bottom_up(Expr root, auto done, auto visit) {
  if (done(root)) return;
  ExprStack stack{root.id()};
  while (!stack.empty()) {
    const Expr e = root.pool()[stack.back()];
    unsigned next = 0;
    while (next < e.arity() && done(e[next])) ++next;
    if (next < e.arity()) {
      stack.push_back(e[next].id());
    } else {
      stack.pop_back();
      visit(e);
    }
  }
}

// Calls `enter` once for each node, and goes on to its operands if that returns true.
void top_down(Expr root, SparseSet& seen, auto enter) {
  seen.clear();
  ExprStack stack{root.id()};
  while (!stack.empty()) {
    const Expr e = root.pool()[stack.back()];
    stack.pop_back();
    if (!seen.insert(e.id()) || !enter(e)) continue;
    for (unsigned i = e.arity(); i > 0; --i) stack.push_back(e[i - 1].id());
  }
}

}  // namespace braid::solvers
