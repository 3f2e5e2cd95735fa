// How the algorithms in this folder run the target, so that they need no templates.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/stages/detail/operands/alignment.hpp>
#include <braid/stages/detail/operands/patch.hpp>

namespace braid::operands {

// What one run logged. It is valid until the next run.
struct Log {
  std::span<const Comparison> comparisons;
  std::span<const CallOperands> calls;
};

// A copy of an input and of the comparisons that its run made.
struct Logged {
  Logged() = default;
  Logged(Bytes bytes, Log log)
      : input(std::move(bytes)), comparisons(log.comparisons.begin(), log.comparisons.end()) {}

  // NOLINTNEXTLINE(*-explicit-*): a view, as of a string.
  operator Traced() const { return {input, comparisons}; }

  Bytes input;
  std::vector<Comparison> comparisons;
};

struct Runner {
  std::function<Log(const Bytes&)> log;
  std::function<Log(const Bytes&)> log_with_calls;
  std::function<std::optional<Comparison>(const Bytes&, ProbeComparison)> probe;
  std::function<void(const Bytes&)> submit;
  std::function<bool(Goal)> admit;  // Whether the goal is still worth runs.
  Goal (*goal_of_run)(Trace) = ending_of;
};

}  // namespace braid::operands
