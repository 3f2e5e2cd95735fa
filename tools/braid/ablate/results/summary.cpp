#include <algorithm>

#include <fmt/core.h>

#include <braid/base/text.hpp>

#include "ablate/results/reports.hpp"
#include "ablate/results/wording.hpp"

namespace braid::ablate {
namespace {

// The first and the last column hold words, and the others numbers.
std::string aligned(const std::vector<Words>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Words& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const Words& row : rows) {
    text += fmt::format("{:<{}}", row.front(), widths.front());
    for (std::size_t column = 1; column < row.size(); ++column) {
      text +=
          fmt::format("  {:>{}}", row[column], column + 1 == widths.size() ? 0 : widths[column]);
    }
    text += '\n';
  }
  return text;
}

void add_verdict(Words& row, const Analysis& analysis, const Cell& cell, Measure measure) {
  if (const Comparison* comparison = analysis.with_baseline(cell, measure)) {
    if (measure == Measure::edges) row.push_back(change(*comparison));
    row.insert(row.end(),
               {fmt::format("{:.2f}", comparison->test.a12), probability(comparison->adjusted_p),
                std::string(name_of(comparison->verdict))});
  }
}

std::string tables_of(const Analysis& analysis, const Subject& subject) {
  const std::string name = printable(subject.name.text);
  std::vector<Words> edges = {
      {name, "trials", "edges", "interval", "change", "A12", "p (Holm)", "verdict"}};
  std::vector<Words> crashes = {{name, "crashed", "first crash", "A12", "p (Holm)", "verdict"}};
  std::vector<Words> excesses = {{name, "hung", "out of memory"}};
  bool any_crash = false;
  bool any_excess = false;
  for (const Cell& cell : analysis.cells_of(subject)) {
    const std::string variant = "  " + printable(cell.variant->name.text);
    Words& row = edges.emplace_back(Words{variant, trial_count(cell)});
    if (cell.results.empty()) continue;
    row.insert(row.end(), {figure(cell.edges.value), interval(cell.edges)});
    add_verdict(row, analysis, cell, Measure::edges);

    any_crash = any_crash || cell.crashed > 0;
    crashes.push_back({variant, fmt::format("{} of {}", cell.crashed, cell.results.size()),
                       first_crash(cell, analysis.experiment.budget)});
    add_verdict(crashes.back(), analysis, cell, Measure::first_crash);

    any_excess = any_excess || cell.hung + cell.out_of_memory > 0;
    excesses.push_back({variant, fmt::format("{} of {}", cell.hung, cell.results.size()),
                        fmt::format("{} of {}", cell.out_of_memory, cell.results.size())});
  }
  return aligned(edges) + "\n" + (any_crash ? aligned(crashes) + "\n" : "") +
         (any_excess ? aligned(excesses) + "\n" : "");
}

}  // namespace

std::string summary_of(const Analysis& analysis) {
  const Experiment& experiment = analysis.experiment;
  std::string text = fmt::format("Medians after {}, against {}:\n\n", experiment.budget.text(),
                                 quoted(experiment.variants[experiment.baseline].name.text));
  for (const Subject& subject : experiment.subjects) text += tables_of(analysis, subject);
  for (const std::string& caveat : analysis.caveats) text += caveat + "\n";
  return text;
}

}  // namespace braid::ablate
