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

// Of the median edges: "+3.2%".
[[nodiscard]] std::string change(const Comparison& comparison);

// "0.032", "< 0.001".
[[nodiscard]] std::string probability(double p);

// "8", or "8, 2 failed".
[[nodiscard]] std::string trial_count(const Cell& cell);

// The median, as in "12.5 s", or "over 60 s" if it lies beyond the budget.
[[nodiscard]] std::string first_crash(const Cell& cell, Budget budget);

}  // namespace braid::ablate
