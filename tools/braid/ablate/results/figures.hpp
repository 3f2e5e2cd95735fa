// The charts of one target, which the page shows and figures/ holds.
#pragma once

#include <string>
#include <vector>

#include "ablate/results/analysis.hpp"
#include "page/chart.hpp"

namespace braid::ablate {

struct NamedChart {
  std::string name;  // For its file.
  page::Chart chart;
};

// Edges, the first crash and the count of bugs, as far as the target has them.
[[nodiscard]] std::vector<NamedChart> progress_charts(const Analysis& analysis,
                                                      const Subject& subject);

// A target can have thousands of bugs. These are the few on which the variants differ most.
[[nodiscard]] std::vector<const Bug*> telling_bugs(const Analysis& analysis, const Subject& subject,
                                                   std::size_t most);

[[nodiscard]] std::vector<NamedChart> survival_charts(const Analysis& analysis,
                                                      const Subject& subject);

}  // namespace braid::ablate
