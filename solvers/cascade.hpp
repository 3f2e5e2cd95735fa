// The cascade is a solver that asks Fuzzy-SAT first, and then Z3 about what is still undecided.
//
// Most such queries are unsatisfiable, and a few could keep Z3 busy for longer than all the rest of
// a trace. So Z3 gets about a second's work, and only the constraints that its models violate.
#pragma once

#include <braid/solvers/fuzzy_sat.hpp>
#include <braid/solvers/z3_solver.hpp>

namespace braid::solvers {

struct CascadeOptions {
  FuzzyOptions fuzzy{};  // Its `disabled` may also name "z3".
  Z3Options z3{.max_work = 4'000'000};

  [[nodiscard]] std::vector<std::string> parts() const;
  void stop_when(std::function<bool()> condition) {
    fuzzy.stop_when(condition);
    z3.stop_when(std::move(condition));
  }
};

class Cascade : public Objectives<Cascade> {
 public:
  using Options = CascadeOptions;

  // Throws std::invalid_argument if a disabled name is not that of a part.
  explicit Cascade(Path& path, Options options = {});

  // An input that satisfies `branch` and the path.
  [[nodiscard]] Answer solve(Expr branch, Optimistic optimistic = Optimistic::no);

  // Sets Z3's work limit for each later query. A limit of 0 skips Z3.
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
