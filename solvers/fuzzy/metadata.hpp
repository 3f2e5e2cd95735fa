// The paper's expression metadata M: what Fuzzy-SAT knows about the path. Each constraint is
// analysed once, when the solver first sees it.
//
// Most constraints need not be kept. One that the ranges already imply says nothing new, and one
// with a single free byte becomes that byte's exact set of values. The rest are the conflicts (the
// paper's conflicting expressions), against which candidates are checked.
#pragma once

#include <span>
#include <vector>

#include <braid/solvers/expr/path.hpp>
#include <braid/solvers/fuzzy/intervals/ranges.hpp>
#include <braid/solvers/fuzzy/program.hpp>

namespace braid::solvers::detail {

struct Conflict {
  Expr constraint;
  const std::vector<std::uint32_t>* bytes;  // Null if it is wide.
  // Constraints that rejected a candidate lately tend to reject the next, so they are tried first.
  std::uint64_t last_rejection = 0;
};

class Metadata {
 public:
  // Without `use_ranges`, nothing is learnt and every constraint is kept. As published, they are
  // kept too, and only an input group that is compared with a constant has a range.
  Metadata(Path& path, bool use_ranges, bool as_published = false)
      : path_(path), use_ranges_(use_ranges), as_published_(as_published), seed_(path.seed()) {}

  // Whether the condition may narrow the ranges.
  [[nodiscard]] bool gives_ranges(Expr condition) const;

  // Analyses the constraints that were added since the last call, and forgets all suppositions.
  void catch_up();

  [[nodiscard]] Ranges& ranges() { return ranges_; }
  [[nodiscard]] std::uint64_t terms_walked() const {
    return ranges_.terms_walked() + program_.terms_walked();
  }

  [[nodiscard]] bool is_uniquely_defined(std::uint32_t byte) const {
    return !ranges_.values_of(byte).has_other_than(path_.seed().byte(byte));
  }

  // The kept constraints that mention any of `bytes`. Valid until the next `catch_up`.
  [[nodiscard]] std::vector<Conflict*> conflicts_with(std::span<const std::uint32_t> bytes);

  [[nodiscard]] std::size_t conflict_count(std::uint32_t byte) const {
    return conflicts_by_byte_.contains(byte) ? conflicts_by_byte_.at(byte).size() : 0;
  }

  void note_rejection(Conflict& conflict) { conflict.last_rejection = ++rejections_; }

 private:
  // The latest conflict that confines a term to an interval.
  struct Bound {
    std::size_t conflict = 0;
    WrappedInterval allowed;
  };

  void learn(Expr constraint);
  bool absorb(Expr constraint, const std::vector<std::uint32_t>* bytes);
  bool merge_bound(Expr constraint);
  bool tabulate(Expr constraint, std::uint32_t byte);

  Path& path_;
  bool use_ranges_;
  bool as_published_;
  Evaluator seed_;
  Program program_;
  Ranges ranges_;
  std::vector<Conflict> conflicts_;
  SparseMap<std::vector<std::uint32_t>> conflicts_by_byte_;
  std::vector<std::uint32_t> wide_conflicts_;
  SparseMap<Bound> bounds_;  // By the id of the term.
  SparseSet seen_;
  std::size_t learnt_ = 0;
  std::uint64_t generation_ = 0;
  std::uint64_t rejections_ = 0;
};

}  // namespace braid::solvers::detail
