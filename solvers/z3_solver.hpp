// The exact back end. Each query gets a fresh Z3 solver, and limits that turn into `unknown`.
#pragma once

#include <chrono>
#include <memory>

#include <braid/solvers/solver.hpp>

namespace braid::solvers {

struct Z3Options {
  // Limits for one query; zero means none. Work is Z3's `rlimit`, weighted by the query's
  // multipliers and dividers; it does a few million a second. Only a time limit makes answers
  // depend on the machine.
  std::uint32_t max_work = 50'000'000;
  std::chrono::milliseconds max_time{0};
  // Z3 counts all that it has allocated in this process.
  std::uint32_t max_memory_mib = 2048;

  // Start from the branch alone, and add only the constraints that Z3's models violate. A query
  // rarely turns on more than a few, so this spares Z3 most of a long path.
  bool lazy = true;

  // Interrupts a query, whose answer is then `unknown`. Another thread calls it while Z3 works.
  std::function<bool()> should_stop{};

  void stop_when(std::function<bool()> condition) { should_stop = std::move(condition); }
};

class Z3Solver : public Objectives<Z3Solver> {
 public:
  using Options = Z3Options;

  explicit Z3Solver(Path& path, Options options = {});
  Z3Solver(Z3Solver&&) noexcept;
  ~Z3Solver();

  // An input that satisfies `branch` and the path.
  [[nodiscard]] Answer solve(Expr branch, Optimistic optimistic = Optimistic::no);

  // Sets the work limit for later queries.
  void set_max_work(std::uint32_t work) { options_.max_work = work; }

  [[nodiscard]] Path& path() const { return path_; }
  [[nodiscard]] std::vector<PartCounters> counters() const { return {counters_}; }

 private:
  struct Context;

  Path& path_;
  Options options_;
  PartCounters counters_{"z3"};
  std::unique_ptr<Context> context_;  // Made on first use: many traces never need it.
};

}  // namespace braid::solvers
