// Fuzzy-SAT first, then Z3 for what it leaves undecided.
//
// Most of what is left is unsatisfiable, and a few such queries could keep Z3 busy for longer than
// all the rest of a trace. So Z3 gets about a second's work, and sees the path lazily.
#pragma once

#include <braid/solvers/fuzzy_sat.hpp>
#include <braid/solvers/z3_solver.hpp>

namespace braid::solvers {

struct CascadeOptions {
  FuzzyOptions fuzzy{};  // Its `disabled` may also name "z3".
  Z3Options z3{.max_work = 4'000'000};

  [[nodiscard]] std::vector<std::string> parts() const;
};

class Cascade : public Objectives<Cascade> {
 public:
  using Options = CascadeOptions;

  // Throws std::invalid_argument if a disabled name is not that of a part.
  explicit Cascade(Path& path, Options options = {});

  // An input that satisfies `branch` and the path.
  [[nodiscard]] Answer solve(Expr branch, Optimistic optimistic = Optimistic::no);

  // Z3's work on each of the queries to come. With 0 it is not asked.
  void limit_z3(std::uint32_t work) {
    z3_rests_ = work == 0;
    z3_.set_max_work(work);
  }

  [[nodiscard]] Path& path() const { return fuzzy_.path(); }
  [[nodiscard]] std::vector<PartCounters> counters() const;

 private:
  bool use_z3_;
  bool z3_rests_ = false;
  FuzzySat fuzzy_;
  Z3Solver z3_;
};

}  // namespace braid::solvers
