// All that a phase of Fuzzy-SAT sees: the goal, what is known about it, and a candidate to fill in.
//
// A phase sets some bytes and submits the candidate; the next starts from the base input again.
// Candidates are queued and judged in batches, so a phase just proposes until it runs out of ideas
// or `finished()`. It cannot cause a wrong sat answer, because every answer is checked.
#pragma once

#include <functional>
#include <random>
#include <span>
#include <vector>

#include <braid/solvers/fuzzy/analysis.hpp>
#include <braid/solvers/fuzzy/byte_table.hpp>
#include <braid/solvers/fuzzy/checker.hpp>

namespace braid::solvers {

namespace detail {

class FuzzyEngine;

// State that successive searches share, so that starting one allocates almost nothing.
struct Workspace {
  Checker checker;
  Evaluator candidate;
  ByteTables tables;
  bool as_published = false;
  std::mt19937_64 random{};
};

}  // namespace detail

class Search {
 public:
  [[nodiscard]] Expr goal() const { return goal_; }
  // Its groups are those that have a free byte, in the order of `bytes()`.
  [[nodiscard]] const Analysis& analysis() const { return analysis_; }
  // The goal's free bytes: those that are not uniquely defined. The least constrained are first.
  [[nodiscard]] std::span<const std::uint32_t> bytes() const { return bytes_; }

  // False in the multi-goal strategy and in optimistic solving, where costly phases do not pay.
  [[nodiscard]] bool is_first_attempt() const { return checker_.problem().is_first_attempt(); }

  // Whether to do no more than the paper does.
  [[nodiscard]] bool as_published() const { return as_published_; }

  // The value of `e` on the base input: the seed, or the multi-goal strategy's best attempt so far.
  [[nodiscard]] Value value(Expr e) { return checker_.base().value(e); }
  // The values that a term or a byte can take if the path and the goal hold.
  [[nodiscard]] WrappedInterval range(Expr e) { return ranges_.of(e); }
  [[nodiscard]] const ByteSet& allowed(std::uint32_t byte) const { return ranges_.values_of(byte); }

  // Null unless `e` depends on one byte alone. Valid until the next call.
  [[nodiscard]] const ByteTable* table_of(Expr e) { return tables_.find(e); }

  // A random number below `limit`, from a sequence that depends only on the seed option and goal.
  [[nodiscard]] std::uint64_t random(std::uint64_t limit) {
    return static_cast<std::uint64_t>(Value{random_()} * limit >> 64);
  }
  [[nodiscard]] Value random_bits(unsigned width) {
    const Value low = random_();
    return (width > 64 ? Value{random_()} << 64 | low : low) & ones(width);
  }

  // These read and write the current candidate. Writes to bytes that are not free are ignored.
  [[nodiscard]] std::uint8_t get(std::uint32_t byte);
  [[nodiscard]] Value get(const InputGroup& group);  // Without the group's constant bits.
  [[nodiscard]] Value evaluate(Expr e);              // Far slower than judging it in a batch.
  void set(std::uint32_t byte, std::uint8_t value);
  void set(const InputGroup& group, Value value);

  // Queues the candidate, unless a byte has a value that is not allowed.
  void submit();
  void propose(const InputGroup& group, Value value) {
    set(group, value);
    submit();
  }

  // Judges the queued candidates now. This happens anyway when a batch is full or a phase ends.
  void flush();

  // Whether the goal is solved or the budget is spent.
  [[nodiscard]] bool finished() const { return checker_.solution() || checker_.is_past(deadline_); }
  // Counts a phase's own work against the budget.
  void charge(std::uint64_t evaluations) { checker_.charge(evaluations); }

  // The phase promises that it has submitted every assignment of `bytes()` that the ranges allow.
  // No later phase runs, and the goal may be declared unsatisfiable.
  void declare_exhausted();

  // A candidate that has been checked. It gives the values of the goal's terms on that candidate.
  class Trial {
   public:
    Trial(const detail::Program& program, unsigned lane) : program_(program), lane_(lane) {}
    [[nodiscard]] Value value(Expr term) const { return program_.value(term, lane_); }

   private:
    const detail::Program& program_;
    unsigned lane_;
  };
  using Watcher = std::function<void(const Trial&)>;

  // Shows `watcher` each candidate that `propose_all` submits.
  void watch(const std::function<void()>& propose_all, Watcher watcher);

 private:
  friend detail::FuzzyEngine;

  struct Write {
    std::uint32_t column;
    unsigned lane;
  };

  Search(Expr goal, std::span<const std::uint32_t> bytes, Analysis analysis, Ranges& ranges,
         detail::Workspace& workspace);
  void undo_writes(std::size_t from);

  Expr goal_;
  std::span<const std::uint32_t> bytes_;
  Analysis analysis_;
  Ranges& ranges_;
  detail::Checker& checker_;
  std::mt19937_64& random_;
  detail::ByteTables& tables_;
  Evaluator& candidate_;
  bool as_published_;
  std::optional<std::size_t> writes_evaluated_;  // How far `candidate_` has followed `writes_`.
  std::uint64_t deadline_ = 0;
  bool exhausted_ = false;

  std::vector<Write> writes_;
  std::size_t candidate_start_ = 0;  // The candidate's first write.
  unsigned lane_ = 0;
  Watcher watcher_;
};

}  // namespace braid::solvers
