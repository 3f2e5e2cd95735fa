// The values of one pool's expressions, one input at a time: on the seed, and on a patched seed.
//
// This is the reference against which every answer is checked. Fuzzy-SAT searches with the batch
// evaluator in fuzzy/program.hpp.
#pragma once

#include <span>
#include <vector>

#include <braid/solvers/expr/assignment.hpp>
#include <braid/solvers/expr/pool.hpp>
#include <braid/solvers/expr/sparse_map.hpp>

namespace braid::solvers {

// The seed's bytes, and a cache of the values of expressions on them. Bytes beyond it are zero.
class Seed {
 public:
  explicit Seed(std::span<const std::uint8_t> bytes) : bytes_(bytes.begin(), bytes.end()) {}

  [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_; }
  [[nodiscard]] std::uint8_t byte(std::uint32_t i) const {
    return i < bytes_.size() ? bytes_[i] : 0;
  }

  [[nodiscard]] Value value(Expr e) {
    if (e.id() >= values_.size()) evaluate_up_to(e);
    return values_[e.id()];
  }

 private:
  void evaluate_up_to(Expr last);

  std::vector<std::uint8_t> bytes_;
  std::vector<Value> values_;
};

// Evaluates on a patched seed, recomputing only the expressions that may use a patched byte.
class Evaluator {
 public:
  explicit Evaluator(Seed& seed) : seed_(seed) {}

  // Replaces the earlier assignment.
  void assign(const Assignment& assignment);
  void set(std::uint32_t byte, std::uint8_t value);

  [[nodiscard]] std::uint8_t byte(std::uint32_t i) const {
    return bytes_.contains(i) ? bytes_.at(i) : seed_.byte(i);
  }
  [[nodiscard]] Value value(Expr e);
  [[nodiscard]] bool holds(Expr condition) { return value(condition) != 0; }

  // The number of operators applied so far.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

 private:
  Seed& seed_;
  ByteFilter changed_ = 0;
  std::uint64_t steps_ = 0;
  SparseMap<std::uint8_t> bytes_;
  SparseMap<Value> values_;
};

}  // namespace braid::solvers
