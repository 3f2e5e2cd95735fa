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

void add_verdict(Words& row, const Analysis& analysis, const Cell& cell, const Measure& measure) {
  if (const Comparison* comparison = analysis.with_baseline(cell, measure)) {
    if (measure.kind != Measure::Kind::first_crash) row.push_back(change(*comparison));
    row.insert(row.end(),
               {fmt::format("{:.2f}", comparison->test.a12), probability(comparison->adjusted_p),
                std::string(name_of(comparison->verdict))});
  }
}

std::string measure_table(const Analysis& analysis, const Subject& subject,
                          const Measure& measure) {
  std::vector<Words> rows = {{printable(subject.name.text), "trials", printable(measure.name),
                              "interval", "change", "A12", "p (Holm)", "verdict"}};
  for (const Cell& cell : analysis.cells_of(subject)) {
    Words& row =
        rows.emplace_back(Words{"  " + printable(cell.variant->name.text), trial_count(cell)});
    const std::optional<Median> median = cell.spread(measure.of);
    if (!median) continue;
    const std::string share = covered_share(cell, measure);
    row.insert(row.end(), {figure(median->value) + (share.empty() ? "" : " (" + share + ")"),
                           interval(*median)});
    add_verdict(row, analysis, cell, measure);
  }
  return aligned(rows) + "\n";
}

std::string ranking_text(const Experiment& experiment, const Ranking& ranking) {
  std::vector<Words> rows = {{fmt::format("{} on {}", printable(ranking.measure->name),
                                          counted(ranking.targets, "target")),
                              "mean rank", "score", "p (Friedman)"}};
  for (std::size_t index = 0; index < ranking.scores.size(); ++index) {
    rows.push_back({"  " + printable(experiment.variants[index].name.text),
                    fmt::format("{:.2f}", ranking.test.mean_ranks[index]),
                    fmt::format("{:.1f}", ranking.scores[index])});
  }
  rows[1].push_back(probability(ranking.test.p));
  return aligned(rows) + "\n";
}

std::string tables_of(const Analysis& analysis, const Subject& subject) {
  std::string text;
  for (const Measure& measure : analysis.measures) {
    if (measure.kind == Measure::Kind::edges ||
        (measure.kind != Measure::Kind::first_crash && analysis.shows(subject, measure))) {
      text += measure_table(analysis, subject, measure);
    }
  }
  const std::string name = printable(subject.name.text);
  std::vector<Words> crashes = {{name, "crashed", "first crash", "A12", "p (Holm)", "verdict"}};
  std::vector<Words> excesses = {{name, "hung", "out of memory"}};
  bool any_crash = false;
  bool any_excess = false;
  for (const Cell& cell : analysis.cells_of(subject)) {
    const std::string variant = "  " + printable(cell.variant->name.text);
    if (cell.results.empty()) continue;

    any_crash = any_crash || cell.crashed > 0;
    crashes.push_back({variant, fmt::format("{} of {}", cell.crashed, cell.results.size()),
                       first_crash(cell, analysis.experiment.budget)});
    add_verdict(crashes.back(), analysis, cell, analysis.measure(Measure::Kind::first_crash));

    any_excess = any_excess || cell.hung + cell.out_of_memory > 0;
    excesses.push_back({variant, fmt::format("{} of {}", cell.hung, cell.results.size()),
                        fmt::format("{} of {}", cell.out_of_memory, cell.results.size())});
  }
  return text + (any_crash ? aligned(crashes) + "\n" : "") +
         (any_excess ? aligned(excesses) + "\n" : "");
}

}  // namespace

std::string summary_of(const Analysis& analysis) {
  const Experiment& experiment = analysis.experiment;
  std::string text = fmt::format("Medians after {}, against {}:\n\n", experiment.budget.text(),
                                 quoted(experiment.variants[experiment.baseline].name.text));
  for (const Subject& subject : experiment.subjects) text += tables_of(analysis, subject);
  for (const Ranking& ranking : analysis.rankings) text += ranking_text(experiment, ranking);
  for (const std::string& caveat : analysis.caveats) text += caveat + "\n";
  return text;
}

}  // namespace braid::ablate
