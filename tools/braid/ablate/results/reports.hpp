// Presents an analysis: as data files, as a web page, and as text for a terminal.
#pragma once

#include <string>

#include "ablate/results/analysis.hpp"

namespace braid::ablate {

// results.json, and each of its tables as CSV.
void write_data(const Analysis& analysis, const Provenance& provenance, const Store& store);

// Each chart of the page, as an SVG file in figures/.
void write_figures(const Analysis& analysis, const Store& store);

[[nodiscard]] std::string page_of(const Analysis& analysis, const Provenance& provenance);

[[nodiscard]] std::string summary_of(const Analysis& analysis);

}  // namespace braid::ablate
