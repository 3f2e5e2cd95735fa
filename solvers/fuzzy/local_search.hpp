// Local search, for goals that need several changes which each keep the path.
//
// The phases judge a candidate as a whole, and the multi-goal strategy repairs one constraint with
// no regard for the next. This walks instead: each step tries a batch of small changes and takes
// the one that leaves the goal and the constraints least violated. A condition that stays violated
// grows heavier, which pushes the walk out of a local minimum.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include <braid/solvers/fuzzy/search.hpp>

namespace braid::solvers::detail {

class LocalSearch {
 public:
  LocalSearch(Path& path, Metadata& metadata, Workspace& workspace, SparseSet& scratch)
      : path_(path),
        metadata_(metadata),
        checker_(workspace.checker),
        program_(workspace.checker.program()),
        random_(workspace.random),
        scratch_(scratch) {}

  // Searches from the seed until the count of evaluations reaches `deadline`. Call it only once.
  [[nodiscard]] std::optional<Assignment> solve(Expr goal, std::uint64_t deadline);

 private:
  struct Condition {
    Expr expr;
    Slot slot{};
    Expr comparison{};  // `expr` without its negation.
    std::array<Slot, 2> sides{};
    std::uint64_t weight = 1;
    Value gap = 0;  // The difference of its sides at the current point.
    std::vector<InputGroup> groups{};
  };

  void gather(Expr goal);
  bool compile();
  bool step();
  void mutate(unsigned lane);
  void add_to(const InputGroup& group, Value amount, unsigned lane);
  void move_to(unsigned lane);
  [[nodiscard]] std::uint64_t penalty(const Condition& condition, unsigned lane) const;
  [[nodiscard]] const std::vector<InputGroup>& groups_of(Condition& condition);
  [[nodiscard]] std::uint64_t random(std::uint64_t limit) {
    return static_cast<std::uint64_t>(Value{random_()} * limit >> 64);
  }

  Path& path_;
  Metadata& metadata_;
  Checker& checker_;
  Program& program_;
  std::mt19937_64& random_;
  SparseSet& scratch_;
  std::vector<std::uint32_t> bytes_;   // One for each column.
  std::vector<Condition> conditions_;  // The goal's conjuncts, then the constraints on `bytes_`.
  std::vector<Condition*> violated_;
};

}  // namespace braid::solvers::detail
