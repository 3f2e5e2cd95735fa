// The solver that `--solver` chooses: Fuzzy-SAT, Z3, or the cascade of both. It also declares a
// name for `--disable` for each part of the cascade.
#pragma once

#include <deque>
#include <variant>

#include <braid/framework/declarations.hpp>
#include <braid/solvers/cascade.hpp>

namespace braid {

class ChosenSolver : public solvers::Objectives<ChosenSolver> {
 public:
  struct Options {
    std::string kind;
    solvers::CascadeOptions cascade;
    std::deque<SlotState> switches;  // For each of the cascade's parts.
    SlotState refinements;           // Without them, each solver is used as in the paper.

    Options() : Options("cascade") {}
    explicit Options(std::string default_kind);
    void declare(Declarations& declarations);
    [[nodiscard]] bool is_as_published() const { return !refinements.enabled; }
    void stop_when(std::function<bool()> condition) { cascade.stop_when(std::move(condition)); }
  };

  ChosenSolver(solvers::Path& path, const Options& options);

  [[nodiscard]] solvers::Answer solve(solvers::Expr branch, solvers::Optimistic optimistic = {});
  // Calls Cascade::limit_z3. It has no effect if Z3 is the only solver.
  void limit_z3(std::uint32_t work);
  [[nodiscard]] solvers::Path& path() const { return path_; }
  [[nodiscard]] std::vector<solvers::PartCounters> counters() const;

 private:
  // Fuzzy-SAT alone is the cascade without its last part.
  using Either = std::variant<solvers::Cascade, solvers::Z3Solver>;

  static Either make(solvers::Path& path, const Options& options);

  solvers::Path& path_;
  Either solver_;
};

}  // namespace braid
