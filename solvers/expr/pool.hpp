// Bit-vector expressions over the bytes of an input, stored as a hash-consed DAG.
//
// An `ExprPool` owns the nodes and an `Expr` is a cheap handle to one. Expressions are simplified
// as they are built (build.hpp), and equal structures share one node, so `==` compares structure.
// A pool only grows, and serves one thread.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <vector>

#include <braid/solvers/expr/node.hpp>

namespace braid::solvers {

// An expression, a query or a file that cannot be used. The message says why.
class QueryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class ExprPool;

class Expr {
 public:
  Expr() = default;
  Expr(ExprPool& pool, ExprId id) : pool_(&pool), id_(id) {}

  [[nodiscard]] ExprPool& pool() const { return *pool_; }
  [[nodiscard]] ExprId id() const { return id_; }
  [[nodiscard]] Operation operation() const { return node().operation; }
  [[nodiscard]] Op op() const { return node().operation.op; }
  [[nodiscard]] unsigned width() const { return node().operation.width; }
  [[nodiscard]] unsigned arity() const { return solvers::arity(op()); }
  [[nodiscard]] Expr operator[](unsigned i) const { return {*pool_, node().operands[i]}; }

  [[nodiscard]] bool is(Op wanted) const { return op() == wanted; }
  [[nodiscard]] bool is_constant() const { return is(Op::constant); }
  [[nodiscard]] bool is_constant(Value wanted) const { return is_constant() && value() == wanted; }
  // Whether this is `x op constant`.
  [[nodiscard]] bool is_with_constant(Op wanted) const {
    return is(wanted) && (*this)[1].is_constant();
  }

  [[nodiscard]] Value value() const;                                       // Only for a constant.
  [[nodiscard]] std::uint32_t byte() const { return node().operands[0]; }  // Only for an input.
  [[nodiscard]] unsigned low_bit() const { return operation().low_bit; }   // Only for an extract.

  // Whatever the input, only the bits from `low_zeros()` to below `significant_bits()` can be set.
  [[nodiscard]] unsigned significant_bits() const { return node().significant_bits; }
  [[nodiscard]] unsigned low_zeros() const { return node().low_zeros; }

  [[nodiscard]] ByteFilter filter() const { return node().filter; }
  // A hash of the structure, the same in every pool.
  [[nodiscard]] std::uint64_t digest() const { return node().digest; }

  // A constant as wide as this expression.
  [[nodiscard]] Expr literal(Value value) const;

  bool operator==(const Expr&) const = default;

 private:
  [[nodiscard]] const detail::Node& node() const;

  ExprPool* pool_ = nullptr;
  ExprId id_ = 0;
};

class ExprPool {
 public:
  // About 2.5 GiB. Building more throws a QueryError.
  static constexpr std::size_t max_size = std::size_t{1} << 26;

  ExprPool();
  ExprPool(const ExprPool&) = delete;
  ExprPool& operator=(const ExprPool&) = delete;

  // The low `width` bits of `value`.
  [[nodiscard]] Expr constant(Value value, unsigned width);
  [[nodiscard]] Expr boolean(bool value) { return constant(value ? 1 : 0, 1); }
  [[nodiscard]] Expr input(std::uint32_t byte);

  // Builds and simplifies an operation. `low_bit` is for `extract`. Throws a QueryError unless the
  // operands and widths suit the operator, so it is safe on records from an untrusted process.
  [[nodiscard]] Expr make(Op op, unsigned width, std::initializer_list<Expr> operands,
                          unsigned low_bit = 0);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] Expr operator[](ExprId id) { return {*this, id}; }

 private:
  friend Expr;

  Expr intern(detail::Node node, Value constant = 0);
  void grow_table();

  std::vector<detail::Node> nodes_;
  std::vector<Value> constants_;
  std::vector<ExprId> table_;  // Open addressing by digest; the size is a power of two.
  bool rewriting_ = false;
  unsigned rewrites_left_ = 0;
};

inline const detail::Node& Expr::node() const { return pool_->nodes_[id_]; }
inline Value Expr::value() const { return pool_->constants_[node().operands[0]]; }
inline Expr Expr::literal(Value value) const { return pool_->constant(value, width()); }

}  // namespace braid::solvers
