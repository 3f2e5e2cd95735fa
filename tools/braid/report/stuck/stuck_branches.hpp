// The branches that every saved input takes one way, while the other leads to code that none has
// run. They are ranked by how much a tester would gain from helping there (docs/guides/reports.md).
#pragma once

#include "report/stuck/attempts.hpp"
#include "report/stuck/examiner.hpp"
#include "report/stuck/unseen_code.hpp"

namespace braid::report {

struct StuckBranch {
  CodeLocation site = 0;
  bool always_taken = false;
  UnseenCode behind{};
  std::size_t inputs = 0;   // That reach it.
  std::size_t example = 0;  // The position of one in the replay. The rest is about that one.
  Bytes input{};
  Explanation explanation{};
  std::vector<Attempt> attempts{};
};

struct StuckBranches {
  std::size_t count = 0;            // With those that there was no time to examine.
  std::vector<StuckBranch> ranked;  // Those that depend on the input come first.
  bool attempts_recorded = false;
};

// Runs the target, within a fixed budget of work. Throws Stopped.
[[nodiscard]] StuckBranches find_stuck_branches(const Replay& replay, ExecutedCode& executed,
                                                const Attempts& attempts, const ToolSession& tool);

}  // namespace braid::report
