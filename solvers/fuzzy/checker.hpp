// Checks batches of candidates for one goal: against the goal, then against the constraints that
// share its bytes. It keeps the first candidate that passes everything, and a sample of the near
// misses, which satisfy the goal but violate a constraint (the paper's SA).
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <braid/solvers/fuzzy/metadata.hpp>

namespace braid::solvers::detail {

// The task of one call of the paper's MUTATE: satisfy `goal`, from the seed patched with `base`.
struct Problem {
  Expr goal{};
  Assignment base{};
  std::vector<Expr> achieved{};     // Earlier goals, which no candidate may undo.
  std::vector<Expr> outstanding{};  // Conditions left unchecked, to become later goals.
  bool fixes_base = false;          // No byte of `base` may change again.
  bool ignore_path = false;
  bool is_retry = false;  // Vary the choices, so as not to fail in the same way again.

  [[nodiscard]] bool is_first_attempt() const {
    return outstanding.empty() && !is_retry && !ignore_path;
  }
};

struct NearMiss {
  Assignment assignment;
  std::vector<Expr> violated;
  bool repairable = true;  // Each violated condition has a byte that this goal could not change.
};

// Compiling an instruction, or listing a constraint, takes about as long as this many evaluations.
inline constexpr std::uint64_t compilation_cost = 128;

class Checker {
 public:
  Checker(Path& path, Metadata& metadata) : path_(path), metadata_(metadata), base_(path.seed()) {}

  // Prepares a column for each of `bytes`. Returns false if the goal is too large to compile.
  [[nodiscard]] bool start(const Problem& problem, std::span<const std::uint32_t> bytes);

  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] Evaluator& base() { return base_; }
  [[nodiscard]] Program& program() { return program_; }

  // Runs the goal's code on the first `lanes` candidates; its terms can then be read.
  [[nodiscard]] LaneMask check_goal(unsigned lanes);
  // Checks the candidates in `alive`, which satisfy the goal, against the path's constraints.
  void check_path(LaneMask alive, unsigned lanes);

  [[nodiscard]] const std::optional<Assignment>& solution() const { return solution_; }
  // Whether every candidate so far would fail whatever values the bytes without a column had.
  [[nodiscard]] bool all_refuted() const { return all_refuted_; }
  // The paper's PICKBESTASSIGNMENT: returns the near misses, with the fewest violations first.
  [[nodiscard]] std::vector<NearMiss> rank_near_misses();

  // The work done since construction: one evaluation is one operator on one candidate.
  [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }
  void charge(std::uint64_t evaluations) { evaluations_ += evaluations; }

  // Whether that work has reached `deadline`, or `should_stop` has said so.
  [[nodiscard]] bool is_past(std::uint64_t deadline) {
    constexpr std::uint64_t poll_period = 1 << 22;
    if (should_stop && evaluations_ >= next_poll_) {
      if (should_stop()) return true;
      next_poll_ = evaluations_ + poll_period;
    }
    return evaluations_ >= deadline;
  }

  std::function<bool()> should_stop;

 private:
  struct Check {
    Conflict* conflict;
    bool closed = false;    // The search can change all of its free bytes.
    bool promoted = false;  // It was moved to the front of the closed or the open checks.
    unsigned near_misses = 0;
    Slot slot{};
    std::size_t code_end = 0;
  };

  bool compile_goal();
  void list_checks();
  LaneMask run_check(std::size_t index, unsigned lanes);
  void keep_near_misses(Check& check, LaneMask lanes);
  void promote(std::size_t index);
  void run(std::size_t begin, std::size_t end, unsigned lanes);
  [[nodiscard]] Assignment assignment_in(unsigned lane);

  Path& path_;
  Metadata& metadata_;
  Evaluator base_;
  Program program_;
  const Problem* problem_ = nullptr;
  std::span<const std::uint32_t> bytes_;
  std::vector<Slot> goal_slots_;
  std::size_t goal_end_ = 0;

  bool listed_ = false;
  SparseSet outstanding_;
  std::vector<Check> checks_;  // The closed ones first.
  std::size_t closed_ = 0;
  std::size_t compiled_ = 0;

  std::optional<Assignment> solution_;
  std::vector<Assignment> near_misses_;
  bool all_refuted_ = true;
  std::uint64_t evaluations_ = 0;
  std::uint64_t next_poll_ = 0;
};

}  // namespace braid::solvers::detail
