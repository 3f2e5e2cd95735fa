#include "ablate/results/figures.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/folder_tree.hpp>

#include "ablate/results/reports.hpp"

namespace braid::ablate {
namespace {

constexpr std::size_t most_survival_charts = 12;

page::Axis budget_axis(const Analysis& analysis) {
  if (analysis.experiment.budget.is_time()) return {"Time", page::Unit::seconds};
  return {"Executions", page::Unit::count};
}

page::Series median_series(const Analysis& analysis, const Cell& cell,
                           const std::vector<Median>& curve) {
  page::Series series{cell.variant->name.text};
  for (std::size_t step = 0; step < curve.size(); ++step) {
    series.points.push_back({analysis.moments[step], curve[step].value});
    series.band.push_back({analysis.moments[step], curve[step].low, curve[step].high});
  }
  return series;
}

page::Chart edges_chart(const Analysis& analysis, std::span<const Cell> cells) {
  page::Chart chart{"Median edges, with confidence bands",
                    budget_axis(analysis),
                    {"Edges", page::Unit::count, false}};
  for (const Cell& cell : cells) chart.series.push_back(median_series(analysis, cell, cell.curve));
  return chart;
}

std::optional<double> bugs_by(double moment, const Result& result) {
  if (!result.bugs) return std::nullopt;
  return std::ranges::count_if(*result.bugs, [&](const auto& bug) { return bug.second <= moment; });
}

page::Chart bugs_chart(const Analysis& analysis, std::span<const Cell> cells) {
  page::Chart chart{"Median distinct bugs, with confidence bands",
                    budget_axis(analysis),
                    {"Bugs", page::Unit::count},
                    page::Curve::steps};
  for (const Cell& cell : cells) {
    std::vector<Median> curve;
    for (const double moment : analysis.moments) {
      const auto bugs = cell.spread([&](const Result& result) { return bugs_by(moment, result); });
      if (bugs) curve.push_back(*bugs);
    }
    chart.series.push_back(median_series(analysis, cell, curve));
  }
  return chart;
}

page::Chart crashes_chart(const Analysis& analysis, std::span<const Cell> cells) {
  page::Chart chart{
      "Trials that have found a crash", budget_axis(analysis), {"% of trials"}, page::Curve::steps};
  for (const Cell& cell : cells) {
    std::vector<page::Point>& points =
        chart.series.emplace_back(page::Series{cell.variant->name.text}).points;
    if (cell.results.empty()) continue;
    Sample moments = cell.sample(&Result::first_crash);
    std::ranges::sort(moments);
    points.push_back({0, 0});
    for (const double moment : moments) {
      points.push_back({moment, 100 * static_cast<double>(points.size()) /
                                    static_cast<double>(cell.results.size())});
    }
    points.push_back({analysis.moments.back(), points.back().y});
  }
  return chart;
}

page::Series survival_series(const Variant& variant, const Survival& survival, double end) {
  page::Series series{variant.name.text};
  if (survival.trials == 0) return series;
  std::vector<Survival::Step> steps = survival.steps;
  steps.insert(steps.begin(), Survival::Step());
  steps.push_back(steps.back());
  steps.back().moment = end;
  for (const Survival::Step& step : steps) {
    series.points.push_back({step.moment, 100 * step.share});
    series.band.push_back({step.moment, 100 * step.low, 100 * step.high});
  }
  return series;
}

double disagreement_on(const Bug& bug, double end) {
  Sample means;
  for (const Survival& survival : bug.survivals) {
    if (survival.trials > 0) means.push_back(survival.restricted_mean(end));
  }
  return std::ranges::max(means) - std::ranges::min(means);
}

}  // namespace

std::vector<NamedChart> progress_charts(const Analysis& analysis, const Subject& subject) {
  const std::span<const Cell> cells = analysis.cells_of(subject);
  std::vector<NamedChart> charts = {{"edges", edges_chart(analysis, cells)}};
  if (std::ranges::any_of(cells, &Cell::crashed)) {
    charts.push_back({"first-crash", crashes_chart(analysis, cells)});
  }
  if (analysis.shows(subject, analysis.measure(Measure::Kind::bugs))) {
    charts.push_back({"bugs", bugs_chart(analysis, cells)});
  }
  return charts;
}

std::vector<const Bug*> telling_bugs(const Analysis& analysis, const Subject& subject,
                                     std::size_t most) {
  std::vector<const Bug*> bugs;
  for (const Bug& bug : analysis.bugs.at(&subject)) bugs.push_back(&bug);
  std::ranges::stable_sort(bugs, std::greater{}, [&](const Bug* bug) {
    return disagreement_on(*bug, analysis.moments.back());
  });
  bugs.resize(std::min(bugs.size(), most));
  return bugs;
}

std::vector<NamedChart> survival_charts(const Analysis& analysis, const Subject& subject) {
  std::vector<NamedChart> charts;
  if (!analysis.shows(subject, analysis.measure(Measure::Kind::bugs))) return charts;
  const bool is_numbered = !subject.bugs.pattern.text.empty();
  for (const Bug* bug : telling_bugs(analysis, subject, most_survival_charts)) {
    page::Chart chart{fmt::format("Survival of {}{}", is_numbered ? "bug " : "", bug->name),
                      budget_axis(analysis),
                      {"% of trials without it"},
                      page::Curve::steps};
    for (std::size_t index = 0; index < bug->survivals.size(); ++index) {
      chart.series.push_back(survival_series(analysis.experiment.variants[index],
                                             bug->survivals[index], analysis.moments.back()));
    }
    charts.push_back({"survival-" + file_name_for(bug->name), std::move(chart)});
  }
  return charts;
}

void write_figures(const Analysis& analysis, const Store& store) {
  remove_tree(store.root() / "figures");  // More trials may have made other bugs the telling ones.
  for (const Subject& subject : analysis.experiment.subjects) {
    const auto folder = std::filesystem::path("figures") / file_name_for(subject.name.text);
    std::filesystem::create_directories(store.root() / folder);
    for (const auto charts_of : {progress_charts, survival_charts}) {
      for (NamedChart& each : charts_of(analysis, subject)) {
        each.chart.title = fmt::format("{}: {}", subject.name.text, each.chart.title);
        store.put(folder / (each.name + ".svg"), page::svg_file(each.chart));
      }
    }
  }
}

}  // namespace braid::ablate
