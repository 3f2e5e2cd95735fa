// The range analysis: which values each input byte, and any other term, can take on the path.
//
// The paper keeps intervals for input groups that are compared with constants. Here a condition's
// bound is pushed down through every operator that allows it, and is kept for every term on the
// way, so a pinned address also decides each later branch that is computed from that address.
#pragma once

#include <braid/solvers/expr/pool.hpp>
#include <braid/solvers/expr/sparse_map.hpp>
#include <braid/solvers/fuzzy/intervals/byte_set.hpp>
#include <braid/solvers/fuzzy/intervals/transfer.hpp>

namespace braid::solvers {

class Ranges {
 public:
  // Narrows the ranges for good by a constraint of the path. No goal may be supposed at the time.
  void assume(Expr condition) { narrow(condition, WrappedInterval::of(1, 1), true); }
  void assume(Expr input, const ByteSet& values);

  // Narrows the ranges by a goal, until `forget`. Returns false if the goal contradicts them.
  [[nodiscard]] bool suppose(Expr condition) {
    return narrow(condition, WrappedInterval::of(1, 1), false);
  }
  void forget();
  void clear();

  [[nodiscard]] WrappedInterval of(Expr e);
  [[nodiscard]] const ByteSet& values_of(std::uint32_t byte) const {
    static constexpr ByteSet any = ByteSet::full();
    if (const ByteSet* supposed = current_.bytes.find(byte)) return *supposed;
    return proven_.bytes.contains(byte) ? proven_.bytes.at(byte) : any;
  }
  [[nodiscard]] std::uint64_t terms_walked() const { return terms_walked_; }

 private:
  struct Layer {
    SparseMap<WrappedInterval> terms;
    SparseMap<ByteSet> bytes;
  };

  bool narrow(Expr root, const WrappedInterval& bound, bool proven);
  bool narrow_byte(Expr input, ByteSet values, bool proven);
  void record(Expr e, const WrappedInterval& range, bool proven);
  [[nodiscard]] detail::OperandRanges operands_of(Expr e);
  [[nodiscard]] WrappedInterval compute(Expr e);

  Layer proven_;
  // What is supposed, and each range computed since the last `forget`. Knowledge only grows
  // meanwhile, so a range that is out of date is merely too wide.
  Layer current_;
  std::uint64_t terms_walked_ = 0;
};

}  // namespace braid::solvers
