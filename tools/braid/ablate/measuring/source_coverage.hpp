// Line and branch coverage, as the compiler's own tools count it on a build of the target.
#pragma once

#include <span>
#include <string>

#include "ablate/experiment/experiment.hpp"
#include "ablate/measuring/second_replay.hpp"
#include "ablate/running/result.hpp"

namespace braid::ablate {

struct MeasuredCoverage {
  SourceCoverage counts;
  std::string tool;  // With its version.
};

// Runs the finds that do not crash on the subject's `coverage` build. Throws std::runtime_error if
// that gives no coverage, and ExperimentError if one of the subject's `sources` matches no file.
[[nodiscard]] MeasuredCoverage source_coverage_of(const Subject& subject, const ReplaySetup& setup,
                                                  std::span<const Find> finds);

}  // namespace braid::ablate
