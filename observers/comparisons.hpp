// The comparisons that a run made. It is costly, so it is on only for runs that ask for it:
//
//   const auto run = context.evaluate(input, LogComparisons{});
//   for (const Comparison& comparison : observer<CmpObserver>(run).comparisons()) ...
//
// A feedback or an observer asks for every run with `using Requests = Types<LogComparisons>;`.
#pragma once

#include <span>
#include <string_view>

#include <braid/base/records/comparison.hpp>
#include <braid/framework/declarations.hpp>

namespace braid {

// Logs the comparisons in covered modules, in order, up to the limit. Beyond half the largest limit
// the emulator logs only the next 64 of each site, so that a hot loop does not hide what follows
// it.
struct LogComparisons {
  static constexpr std::uint32_t largest_limit = 100'000;
  std::uint32_t limit = largest_limit;
};

// Logs only one execution of one site, and ends the run there with Outcome::stopped. A run that
// never gets there logs nothing, and ends as usual.
struct ProbeComparison {
  static constexpr bool ends_run = true;
  CodeLocation site = 0;
  std::uint32_t occurrence = 0;  // Counting from 0.
};

// Logs the operands of calls in order, up to the limit: of any call in a covered module, and of
// indirect ones elsewhere, which is how the C library reaches its own string functions.
struct LogCalls {
  static constexpr std::uint32_t largest_limit = 16'384;
  std::uint32_t limit = largest_limit;
};

class CmpObserver {
 public:
  static constexpr std::string_view name = "comparisons";
  static constexpr bool needs_request = true;

  // Both are empty after a run that did not ask for them, and valid until the next run.
  [[nodiscard]] std::span<const Comparison> comparisons() const { return comparisons_; }
  [[nodiscard]] std::span<const CallOperands> calls() const { return calls_; }

  // Whether the run went on past a limit.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

  // Roughly what it takes to write the last run's log and to read it.
  [[nodiscard]] Work cost() const {
    return 5 * comparisons_.size() + 30 * calls_.size() + 2 * unlogged_;
  }

  // For executors. `unlogged` comparisons were watched, and then left out.
  void record(std::span<const Comparison> comparisons, std::span<const CallOperands> calls,
              bool overflowed, std::uint64_t unlogged = 0) {
    unlogged_ = unlogged;
    comparisons_ = comparisons;
    calls_ = calls;
    overflowed_ = overflowed;
    overflows_ += overflowed ? 1 : 0;
  }

  void declare(Declarations& declarations) { declarations.counter("overflows", overflows_); }

 private:
  std::span<const Comparison> comparisons_;
  std::span<const CallOperands> calls_;
  bool overflowed_ = false;
  std::uint64_t unlogged_ = 0;
  std::uint64_t overflows_ = 0;
};

}  // namespace braid
