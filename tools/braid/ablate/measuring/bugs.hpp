// Which distinct bugs a trial has found, and when.
#pragma once

#include <span>

#include "ablate/experiment/experiment.hpp"
#include "ablate/measuring/second_replay.hpp"
#include "ablate/running/result.hpp"

namespace braid::ablate {

// Sets the result's `bugs` and `unlisted_bugs`. The finds are in the order of their moments. A
// judge or a pattern sees them all, because a bug need not crash the program that was fuzzed.
// Throws ExperimentError for a mistake in the rules, and UsageError if the judge cannot run.
void find_bugs(const BugRules& rules, const ReplaySetup& setup, std::span<const Find> finds,
               Result& result);

}  // namespace braid::ablate
