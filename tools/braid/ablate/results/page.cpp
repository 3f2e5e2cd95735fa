#include "page/page.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <braid/base/text.hpp>
#include <braid/framework/command_line/shell.hpp>

#include "ablate/results/reports.hpp"
#include "ablate/results/wording.hpp"
#include "page/chart.hpp"
#include "page/table.hpp"

namespace braid::ablate {
namespace {

using page::element;
using page::Html;

constexpr page::Align right = page::Align::right;

page::Axis budget_axis(Budget budget) {
  if (budget.is_time()) return {"Time", page::Unit::seconds};
  return {"Executions", page::Unit::count};
}

Html edges_chart(const Analysis& analysis, std::span<const Cell> cells) {
  page::Chart chart{"Median edges, with confidence bands",
                    budget_axis(analysis.experiment.budget),
                    {"Edges", page::Unit::count, false}};
  for (const Cell& cell : cells) {
    page::Series& series = chart.series.emplace_back(page::Series{cell.variant->name.text});
    for (std::size_t step = 0; step < cell.curve.size(); ++step) {
      series.points.push_back({analysis.moments[step], cell.curve[step].value});
      series.band.push_back({analysis.moments[step], cell.curve[step].low, cell.curve[step].high});
    }
  }
  return draw(chart);
}

Html crashes_chart(const Analysis& analysis, std::span<const Cell> cells) {
  page::Chart chart{"Trials that have found a crash",
                    budget_axis(analysis.experiment.budget),
                    {"% of trials"},
                    page::Curve::steps};
  for (const Cell& cell : cells) {
    std::vector<page::Point>& points =
        chart.series.emplace_back(page::Series{cell.variant->name.text}).points;
    if (cell.results.empty()) continue;
    Sample moments;
    for (const Result* result : cell.results) {
      if (result->first_crash) moments.push_back(*result->first_crash);
    }
    std::ranges::sort(moments);
    points.push_back({0, 0});
    for (const double moment : moments) {
      points.push_back({moment, 100 * static_cast<double>(points.size()) /
                                    static_cast<double>(cell.results.size())});
    }
    points.push_back({analysis.moments.back(), points.back().y});
  }
  return draw(chart);
}

Html variants_table(const Experiment& experiment, std::span<const Cell> cells) {
  std::vector<page::Column> columns = {{"Variant"},
                                       {"Trials", right},
                                       {"Edges", right},
                                       {"Interval", right},
                                       {"Confidence", right},
                                       {"Crashed", right},
                                       {"First crash", right},
                                       {"Hung", right},
                                       {"Out of memory", right},
                                       {"Executions", right},
                                       {"CPU seconds", right}};
  for (const Word& counter : experiment.counters) columns.push_back({counter.text, right});
  page::Table table(columns);
  for (const Cell& cell : cells) {
    std::vector<Html> row = {cell.variant->name.text, trial_count(cell)};
    if (!cell.results.empty()) {
      row.insert(row.end(),
                 {figure(cell.edges.value), interval(cell.edges),
                  fmt::format("{:.0f}%", 100 * cell.edges.confidence), with_commas(cell.crashed),
                  cell.crashed > 0 ? first_crash(cell, experiment.budget) : "none",
                  with_commas(cell.hung), with_commas(cell.out_of_memory),
                  figure(cell.median(&Result::execs)), figure(cell.median(&Result::cpu_seconds))});
      for (const Word& counter : experiment.counters) {
        row.emplace_back(figure(cell.median_counter(counter.text)));
      }
    }
    table.add(row);
  }
  return table.html();
}

Html comparisons_table(const Analysis& analysis, const Subject& subject) {
  page::Table table({{"Variant"},
                     {"Against"},
                     {"Measure"},
                     {"Change", right},
                     {"U", right},
                     {"p", right},
                     {"p (Holm)", right},
                     {"A12", right},
                     {"Verdict"}});
  for (const Comparison& each : analysis.comparisons) {
    if (each.cell->subject != &subject) continue;
    const char* tone = each.verdict == Verdict::better  ? "good"
                       : each.verdict == Verdict::worse ? "bad"
                                                        : "muted";
    table.add({each.cell->variant->name.text, each.against->variant->name.text,
               name_of(each.measure), each.measure == Measure::edges ? change(each) : "",
               figure(each.test.u), probability(each.test.p), probability(each.adjusted_p),
               fmt::format("{:.2f}", each.test.a12),
               element("span", {{"class", tone}}, name_of(each.verdict))});
  }
  return table.empty() ? Html() : table.html();
}

Html subject_section(const Analysis& analysis, const Subject& subject) {
  const std::span<const Cell> cells = analysis.cells_of(subject);
  Html charts = edges_chart(analysis, cells);
  if (std::ranges::any_of(cells, &Cell::crashed)) charts += crashes_chart(analysis, cells);
  return element("div", {{"class", "columns"}}, charts) +
         variants_table(analysis.experiment, cells) + comparisons_table(analysis, subject);
}

Html failures_table(const Analysis& analysis) {
  page::Table table({{"Target"}, {"Variant"}, {"Trial", right}, {"What happened"}});
  for (const auto& [trial, result] : analysis.records) {
    if (!result || result->counts()) continue;
    table.add({trial.subject->name.text, trial.variant->name.text, with_commas(trial.number),
               result->failure});
  }
  return table.empty() ? Html() : table.html();
}

Html hashes(const FileHashes& files) {
  Html lines;
  for (const auto& [path, hash] : files)
    lines += element("div", page::code(fmt::format("{} {}", hash, path)));
  return lines;
}

Html setup_section(const Analysis& analysis, const Provenance& provenance) {
  const Experiment& experiment = analysis.experiment;
  page::Table subjects({{"Target"}, {"Command"}, {"Seeds"}, {"Files (XXH3)"}});
  for (const Subject& subject : experiment.subjects) {
    const Provenance::OfSubject& found = provenance.subjects.at(&subject);
    subjects.add({subject.name.text, page::code(join_words(texts_of(subject.command))),
                  found.seeds == 0
                      ? "zeros"
                      : counted(found.seeds, "file") + ", " + page::code(found.seeds_hash),
                  hashes(found.files)});
  }
  page::Table variants({{"Variant"}, {"Commands"}, {"Versions"}, {"Files (XXH3)"}});
  for (const Variant& variant : experiment.variants) {
    Html commands;
    for (const Member& member : variant.members) {
      commands += element("div", page::code(join_words(texts_of(member.words))));
    }
    variants.add({variant.name.text, commands,
                  fmt::to_string(fmt::join(analysis.versions_of(variant, provenance), ", ")),
                  hashes(provenance.tools_of(variant))});
  }
  return page::facts({{"Random seeds", fmt::format("{} to {}", experiment.first_seed,
                                                   experiment.first_seed + experiment.trials - 1)},
                      {"Measured by", framework::version_line("braid")}}) +
         subjects.html() + variants.html();
}

Html method_section() {
  return page::facts(
      {{"Edges",
        "Every corpus is replayed on the same program, in the order in which it was found. All "
        "figures are medians of the trials that did not fail."},
       {"Interval, band",
        "Two of the trials' values, which hold the true median with the stated confidence. With "
        "fewer than six trials they are the least and the greatest, and that is under 95%."},
       {"First crash",
        "A trial without a crash ranks behind all that have one. It is never given the budget as "
        "its time."},
       {"U, p",
        "Mann-Whitney's test, two-sided. Holm's correction covers all comparisons of one measure, "
        "on all targets. A difference is shown at a corrected p of 0.05 or less."},
       {"A12",
        "Vargha and Delaney's effect size: the chance that a trial of the variant beats a trial of "
        "the other. 0.5 is even."},
       {"No difference shown",
        "This does not mean that there is none. More trials may show one."}});
}

}  // namespace

std::string page_of(const Analysis& analysis, const Provenance& provenance) {
  const Experiment& experiment = analysis.experiment;
  const Budget budget = experiment.budget;
  page::Page whole{experiment.title};
  whole.lead = page::figures(
      {{with_commas(experiment.subjects.size()),
        experiment.subjects.size() == 1 ? "target" : "targets"},
       {with_commas(experiment.variants.size()),
        experiment.variants.size() == 1 ? "variant" : "variants"},
       {with_commas(experiment.trials),
        experiment.trials == 1 ? "trial of each" : "trials of each"},
       {with_commas(budget.amount), budget.is_time() ? "seconds a trial" : "executions a trial"}});
  for (const std::string& caveat : analysis.caveats) whole.lead += page::notice(caveat);

  for (const Subject& subject : experiment.subjects) {
    whole.sections.push_back({subject.name.text, subject_section(analysis, subject)});
  }
  if (const Html failures = failures_table(analysis); !failures.empty()) {
    whole.sections.push_back({"Failed trials", failures});
  }
  whole.sections.push_back({"Set-up", setup_section(analysis, provenance)});
  whole.sections.push_back({"Method", method_section()});
  return render(whole);
}

}  // namespace braid::ablate
