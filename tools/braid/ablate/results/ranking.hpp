// Ranks the variants across the targets.
#pragma once

#include <optional>

#include "ablate/results/analysis.hpp"

namespace braid::ablate {

// Nothing unless there are two variants, and two targets that count.
[[nodiscard]] std::optional<Ranking> ranking_of(const Analysis& analysis, const Measure& measure);

}  // namespace braid::ablate
