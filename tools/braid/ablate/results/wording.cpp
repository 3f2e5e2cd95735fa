#include "ablate/results/wording.hpp"

#include <cmath>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid::ablate {

std::string figure(std::optional<double> value) {
  if (!value) return {};
  if (*value < 10) return fmt::format("{:.3g}", *value);
  const auto tenths = static_cast<std::uint64_t>(std::round(*value * 10));
  return with_commas(tenths / 10) + (tenths % 10 == 0 ? "" : fmt::format(".{}", tenths % 10));
}

std::string interval(const Median& median) {
  return fmt::format("{} to {}", figure(median.low), figure(median.high));
}

std::string change(const Comparison& comparison) {
  const Measure& measure = *comparison.measure;
  const double before = comparison.against->median(measure.of).value_or(0);
  if (before == 0 || measure.kind == Measure::Kind::first_crash) return {};
  const double after = comparison.cell->median(measure.of).value_or(0);
  return fmt::format("{:+.1f}%", 100 * (after / before - 1));
}

std::string covered_share(const Cell& cell, const Measure& measure) {
  const SourceCoverage totals = cell.totals().value_or(SourceCoverage());
  const std::uint64_t total = measure.kind == Measure::Kind::lines      ? totals.lines_total
                              : measure.kind == Measure::Kind::branches ? totals.branches_total
                                                                        : 0;
  if (total == 0) return {};
  return fmt::format("{:.1f}%",
                     100 * cell.median(measure.of).value_or(0) / static_cast<double>(total));
}

std::string probability(double p) { return p < 0.001 ? "< 0.001" : fmt::format("{:.3f}", p); }

std::string trial_count(const Cell& cell) {
  const std::string counted = with_commas(cell.results.size());
  return cell.failed == 0 ? counted : fmt::format("{}, {} failed", counted, cell.failed);
}

std::string first_crash(const Cell& cell, Budget budget) {
  // With exactly half, the median lies between a known moment and one beyond the budget.
  if (2 * cell.crashed == cell.results.size()) return "unknown";
  return (std::isfinite(cell.first_crash) ? figure(cell.first_crash)
                                          : "over " + with_commas(budget.amount)) +
         (budget.is_time() ? " s" : " execs");
}

}  // namespace braid::ablate
