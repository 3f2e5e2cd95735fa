// What the paper's ANALYZE learns from one condition alone: its input groups, comparisons, range
// and interesting constants. What it learns from the path is in metadata.hpp.
#pragma once

#include <optional>
#include <vector>

#include <braid/solvers/expr/sparse_map.hpp>
#include <braid/solvers/fuzzy/input_group.hpp>
#include <braid/solvers/fuzzy/intervals/wrapped_interval.hpp>

namespace braid::solvers {

// A comparison that the goal reaches through `~`, `&` and `|` alone.
struct Comparison {
  Expr expr;
  bool wanted;  // The outcome that serves the goal.
};

// A comparison of an input group with anything.
struct InputToState {
  InputGroup group;
  Expr other;
};

// A condition that holds exactly when `term` lies in `allowed`.
struct RangeConstraint {
  Expr term;
  WrappedInterval allowed;

  [[nodiscard]] Expr condition() const;
};

// Recognises `term + c op k`, with or without `c`, and its negation.
[[nodiscard]] std::optional<RangeConstraint> as_range_constraint(Expr condition);

struct Analysis {
  std::vector<InputGroup> groups;  // The largest plain groups that the goal contains.
  std::vector<Comparison> comparisons;
  std::vector<InputToState> input_to_state;
  // The goal's constants, and the values that would undo its operations, in ascending order.
  std::vector<Value> constants;
};

// `scratch` saves an allocation; its contents do not matter.
[[nodiscard]] Analysis analyse(Expr goal, SparseSet& scratch);

}  // namespace braid::solvers
