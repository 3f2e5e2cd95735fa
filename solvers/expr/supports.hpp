// The support of an expression is the set of input bytes that it reads.
//
// The constraints of a loop build on one another, so to walk each to its leaves would be quadratic.
// A walk therefore stops at checkpoints: nodes whose support is kept, and of which every long route
// to a leaf has one. Supports can grow with the loop too, so a wide one is only known to be wide.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include <braid/solvers/expr/pool.hpp>
#include <braid/solvers/expr/sparse_map.hpp>

namespace braid::solvers::detail {

// Supports are ascending, and valid as long as this object. Both functions throw a QueryError if a
// byte lies beyond the input.
class Supports {
 public:
  static constexpr std::size_t widest_narrow = 1024;

  explicit Supports(std::size_t input_size) : input_size_(input_size) {}

  [[nodiscard]] std::span<const std::uint32_t> of(Expr e);
  // Null for a wide support. Unlike `of`, this takes no longer for a deep expression.
  [[nodiscard]] const std::vector<std::uint32_t>* if_narrow(Expr e);

  [[nodiscard]] std::uint64_t terms_walked() const { return terms_walked_; }

 private:
  using Support = std::shared_ptr<const std::vector<std::uint32_t>>;  // Null if it is wide.

  void place_checkpoints(Expr root);
  [[nodiscard]] Support collect(Expr root, bool even_if_wide);

  std::size_t input_size_;
  std::unordered_map<ExprId, Support> known_;
  std::unordered_map<ExprId, Support> wide_;  // Those that `of` has been asked for.
  // For each node, the length of its longest route to a leaf or a checkpoint, which has 1 itself.
  // It is 0 until the node has been seen.
  std::vector<std::uint8_t> heights_;
  SparseSet seen_;
  SparseSet bytes_;
  std::uint64_t terms_walked_ = 0;
};

}  // namespace braid::solvers::detail
