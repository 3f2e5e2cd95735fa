// Picks from a run's log the comparison that decides a branch.
//
// That is often not the branch's own. `if (is_valid(header))` tests a flag that a comparison in the
// callee has set, `if (memcmp(a, b, 16) == 0)` is about its operands, and the end of a loop over a
// digest is never reached because of the comparison inside the loop.
#pragma once

#include <set>
#include <span>

#include <braid/observers/comparisons.hpp>

#include "report/coverage/executed_code.hpp"

namespace braid::report {

struct Cause {
  Comparison comparison;
  std::uint32_t occurrence = 0;  // The execution of its site to watch.

  // Set if the comparison tests the result of memcmp or a relative.
  std::optional<CallOperands> call{};
  std::string callee{};

  // The two operands of such a call, as far as it compares them.
  [[nodiscard]] std::pair<Bytes, Bytes> compared_in(const CallOperands& operands) const;
};

struct RunLog {
  std::span<const Comparison> comparisons;
  std::span<const CallOperands> calls;
};

// Returns the likeliest cause first. `one_way` holds every branch that has gone one way only.
[[nodiscard]] std::vector<Cause> possible_causes(CodeLocation branch, RunLog log,
                                                 const std::set<CodeLocation>& one_way,
                                                 ExecutedCode& executed);

}  // namespace braid::report
