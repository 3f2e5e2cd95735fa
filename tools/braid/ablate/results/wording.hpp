// Figures as the page and the terminal both show them.
#pragma once

#include <optional>
#include <string>

#include "ablate/results/analysis.hpp"

namespace braid::ablate {

// "1,234", "1,234.5", "0.0213". Empty for none.
[[nodiscard]] std::string figure(std::optional<double> value);

// "1,200 to 1,350".
[[nodiscard]] std::string interval(const Median& median);

// Of the medians: "+3.2%". Empty for the first crash, whose median may be unknown.
[[nodiscard]] std::string change(const Comparison& comparison);

// "0.032", "< 0.001".
[[nodiscard]] std::string probability(double p);

// "72.9%" if the measure is of lines or branches, and otherwise empty.
[[nodiscard]] std::string covered_share(const Cell& cell, const Measure& measure);

// "8", or "8, 2 failed".
[[nodiscard]] std::string trial_count(const Cell& cell);

// The median, as in "12.5 s", or "over 60 s" if it lies beyond the budget.
[[nodiscard]] std::string first_crash(const Cell& cell, Budget budget);

}  // namespace braid::ablate
