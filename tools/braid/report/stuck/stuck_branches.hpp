// The branches that every saved input takes one way, while the other leads to code that none has
// run. They are ranked by how much a tester would gain from helping there (docs/guides/reports.md).
#pragma once

#include <braid/binary/flow/unseen_code.hpp>

#include "report/stuck/attempts.hpp"
#include "report/stuck/examiner.hpp"

namespace braid::report {

struct StuckBranch {
  CodeLocation site = 0;
  bool always_taken = false;
  binary::UnseenCode behind{};
  std::size_t inputs = 0;   // How many inputs reach the branch.
  std::size_t example = 0;  // The index of one such input, which the next fields describe.
  Bytes input{};
  Explanation explanation{};
  std::vector<Attempt> attempts{};
};

struct StuckBranches {
  std::size_t count = 0;            // Includes those that there was no time to examine.
  std::vector<StuckBranch> ranked;  // Those that depend on the input come first.
  bool attempts_recorded = false;
};

// Runs the target, within a fixed budget of work. Throws Stopped.
[[nodiscard]] StuckBranches find_stuck_branches(const Replay& replay, ExecutedCode& executed,
                                                const Attempts& attempts, const ToolSession& tool);

}  // namespace braid::report
