// The path constraint of one trace, with the seed that satisfies it.
//
// Constraints are added as the trace meets them, and solvers catch up when they are next asked.
// The path is indexed by input byte, so that a query costs in proportion to the constraints that
// it can affect, not to the length of the path. Wide constraints (supports.hpp) would make that
// index quadratic, so they are treated as one that reads all of their bytes.
#pragma once

#include <span>
#include <vector>

#include <braid/solvers/expr/evaluator.hpp>
#include <braid/solvers/expr/supports.hpp>

namespace braid::solvers {

class Path {
 public:
  // The seed is copied. The pool must outlive the path.
  Path(ExprPool& pool, std::span<const std::uint8_t> seed)
      : pool_(pool), seed_(seed), supports_(seed.size()) {}
  Path(const Path&) = delete;
  Path& operator=(const Path&) = delete;

  [[nodiscard]] ExprPool& pool() const { return pool_; }
  [[nodiscard]] Seed& seed() { return seed_; }

  // Adds a condition, splitting a conjunction into its conjuncts. Returns false, and adds nothing,
  // if the seed violates it.
  [[nodiscard]] bool add(Expr condition);
  void clear();

  // For queries that each bring their own path: makes the slice of `branch` that of `conditions`.
  // Existing constraints stay unless they would affect the answer, so that consecutive queries of a
  // trace share their analysis. Returns false if the seed violates a condition.
  [[nodiscard]] bool replace(std::span<const Expr> conditions, Expr branch);
  // The same for any seed. Returns the goal to solve: the branch, and all that the seed violates.
  [[nodiscard]] Expr pose(std::span<const Expr> conditions, Expr branch);

  // In the order of their addition, without repeats.
  [[nodiscard]] std::span<const Expr> constraints() const { return constraints_; }
  [[nodiscard]] bool contains(Expr constraint) const { return members_.contains(constraint.id()); }
  // Changes whenever constraints are removed.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  // The input bytes of `e`, ascending; valid as long as the path. Throws a QueryError if one lies
  // beyond the seed, and so does every other function that is given such an expression.
  [[nodiscard]] std::span<const std::uint32_t> bytes_of(Expr e) { return supports_.of(e); }
  // The same, but null if `e` is wide. Ask this of constraints, of which there may be many.
  [[nodiscard]] const std::vector<std::uint32_t>* bytes_if_narrow(Expr e) {
    return supports_.if_narrow(e);
  }
  [[nodiscard]] bool is_in_wide_constraint(std::uint32_t byte) const {
    return wide_.bytes.contains(byte);
  }
  [[nodiscard]] std::uint64_t terms_walked() const {
    return supports_.terms_walked() + terms_compared_;
  }

  // The slice of `e`: the constraints linked to it by a chain of shared bytes. No others affect it.
  [[nodiscard]] std::vector<Expr> slice(Expr e);
  // A hash of that slice, the same in every pool and for any order of addition.
  [[nodiscard]] std::uint64_t slice_digest(Expr e);

  // These evaluate on the seed patched with `assignment`.
  [[nodiscard]] Value value(const Assignment& assignment, Expr e);
  [[nodiscard]] bool satisfies(const Assignment& assignment, Expr condition) {
    return value(assignment, condition) != 0;
  }
  [[nodiscard]] std::vector<Expr> violated_by(const Assignment& assignment);
  [[nodiscard]] bool is_solved_by(const Assignment& assignment, Expr branch) {
    return satisfies(assignment, branch) && violated_by(assignment).empty();
  }

 private:
  // Bytes that share constraints form a component: a tree of a union-find forest.
  struct Byte {
    std::vector<ExprId> constraints;
    std::uint32_t parent = 0;
    // At a root: the number of the component's constraints, and the sum of their digests.
    std::uint32_t component_size = 0;
    std::uint64_t component_digest = 0;
  };

  struct Wide {
    std::vector<Expr> constraints;
    SparseSet terms;
    SparseSet bytes;
  };

  // Conditions whose conjuncts were the whole path when it had this size.
  struct Whole {
    std::vector<Expr> conditions{};
    std::size_t size = 0;
  };

  // The constraints that are not among a query's conditions.
  struct Strangers {
    std::size_t in_slice;
    std::size_t in_all;
  };

  void insert(Expr constraint);
  std::vector<std::uint32_t> insert_wide(Expr constraint);
  bool is_extended_by(std::span<const Expr> conditions);
  Strangers count_strangers(std::span<const Expr> conditions, Expr branch);
  std::uint32_t root_of(std::uint32_t byte);
  std::vector<std::uint32_t> roots_of(Expr e);

  ExprPool& pool_;
  Seed seed_;
  Evaluator evaluator_{seed_};
  std::vector<Expr> constraints_;
  SparseMap<std::uint32_t> members_;  // From each constraint to one of its bytes.
  SparseMap<Byte> bytes_;
  SparseSet conjunctions_;  // That have been added.
  Wide wide_;
  Whole whole_;
  detail::Supports supports_;
  SparseSet seen_;
  std::uint64_t terms_compared_ = 0;
  std::uint64_t generation_ = 0;
};

// Throws a QueryError unless `e` is one bit wide.
void require_condition(Expr e);

// The conditions whose conjunction is `condition`: the leaves of its `a & b` and `~(a | b)`.
[[nodiscard]] std::vector<Expr> conjuncts(Expr condition);

}  // namespace braid::solvers
