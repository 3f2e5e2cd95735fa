#include "page/page.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <braid/base/text.hpp>
#include <braid/framework/command_line/shell.hpp>

#include "ablate/results/figures.hpp"
#include "ablate/results/reports.hpp"
#include "ablate/results/wording.hpp"
#include "ablate/running/machine.hpp"
#include "page/chart.hpp"
#include "page/table.hpp"

namespace braid::ablate {
namespace {

using page::element;
using page::Html;

constexpr page::Align right = page::Align::right;

constexpr std::size_t most_bug_rows = 50;

Html side_by_side(const std::vector<NamedChart>& charts) {
  Html all;
  for (const NamedChart& each : charts) all += draw(each.chart);
  return element("div", {{"class", "columns"}}, all);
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
    }
    table.add(row);
  }
  return table.html();
}

Html median_and_interval(const Cell& cell, const Measure& measure) {
  const std::optional<Median> median = cell.spread(measure.of);
  if (!median) return {};
  const std::string share = covered_share(cell, measure);
  return figure(median->value) + (share.empty() ? " " : ", " + share + " ") +
         element("span", {{"class", "muted"}}, fmt::format("({})", interval(*median)));
}

// The measures that `variants_table` lacks.
Html measures_table(const Analysis& analysis, const Subject& subject) {
  std::vector<const Measure*> shown;
  std::vector<page::Column> columns = {{"Variant"}};
  for (const Measure& measure : analysis.measures) {
    if (measure.kind < Measure::Kind::bugs || !analysis.shows(subject, measure)) continue;
    shown.push_back(&measure);
    columns.push_back({"Median " + measure.name, right});
  }
  if (shown.empty()) return {};
  page::Table table(columns);
  for (const Cell& cell : analysis.cells_of(subject)) {
    std::vector<Html> row = {cell.variant->name.text};
    for (const Measure* measure : shown) row.push_back(median_and_interval(cell, *measure));
    table.add(row);
  }
  return table.html();
}

std::string time_to_bug(const Survival& survival, Budget budget) {
  if (survival.trials == 0) return {};
  std::string share = fmt::format("{} of {}", survival.found(), survival.trials);
  if (survival.median() == never) return share;
  return fmt::format("{}, {} {}", share, figure(survival.median()),
                     budget.is_time() ? "s" : "execs");
}

Html bugs_section(const Analysis& analysis, const Subject& subject) {
  const Experiment& experiment = analysis.experiment;
  const std::size_t count = analysis.bugs.at(&subject).size();
  if (count == 0) return {};
  std::vector<page::Column> columns = {{"Bug"}};
  for (const Variant& variant : experiment.variants) columns.push_back({variant.name.text, right});
  page::Table table(columns);
  for (const Bug* bug : telling_bugs(analysis, subject, most_bug_rows)) {
    std::vector<Html> row = {page::code(bug->name)};
    for (const Survival& survival : bug->survivals) {
      row.emplace_back(time_to_bug(survival, experiment.budget));
    }
    table.add(row);
  }
  const Html note = page::paragraph(
      "The trials that found each bug, and the median time to it. The bugs on which the variants "
      "differ most come first, and bugs.csv has them all.");
  return page::folded(counted(count, "distinct bug"),
                      note + table.html() + side_by_side(survival_charts(analysis, subject)),
                      experiment.subjects.size() == 1);
}

Html ranking_section(const Analysis& analysis) {
  page::Table table({{"Measure"},
                     {"Targets", right},
                     {"p (Friedman)", right},
                     {"Variant"},
                     {"Mean rank", right},
                     {"Score", right}});
  for (const Ranking& ranking : analysis.rankings) {
    std::multimap<double, std::size_t> order;
    for (const double rank : ranking.test.mean_ranks) order.emplace(rank, order.size());
    std::vector<Html> start = {ranking.measure->name, with_commas(ranking.targets),
                               probability(ranking.test.p)};
    for (const auto& [rank, index] : order) {
      std::vector<Html> row = std::exchange(start, std::vector<Html>(start.size()));
      row.insert(
          row.end(),
          {analysis.experiment.variants[index].name.text, fmt::format("{:.2f}", rank),
           fmt::format("{:.1f} ", ranking.scores[index]) + page::bar(ranking.scores[index] / 100)});
      table.add(row);
    }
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
    table.add({each.cell->variant->name.text, each.against->variant->name.text, each.measure->name,
               change(each), figure(each.test.u), probability(each.test.p),
               probability(each.adjusted_p), fmt::format("{:.2f}", each.test.a12),
               element("span", {{"class", tone}}, name_of(each.verdict))});
  }
  return table.empty() ? Html() : table.html();
}

Html subject_section(const Analysis& analysis, const Subject& subject) {
  return side_by_side(progress_charts(analysis, subject)) +
         variants_table(analysis.experiment, analysis.cells_of(subject)) +
         measures_table(analysis, subject) + comparisons_table(analysis, subject) +
         bugs_section(analysis, subject);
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
  page::Table subjects({{"Target"}, {"Command"}, {"Flags"}, {"Seeds"}, {"Files (XXH3)"}});
  for (const Subject& subject : experiment.subjects) {
    const Provenance::OfSubject& found = provenance.subjects.at(&subject);
    subjects.add({subject.name.text, page::code(join_words(publishable(subject.command))),
                  page::code(join_words(publishable(subject.flags))),
                  found.seeds == 0
                      ? "zeros"
                      : counted(found.seeds, "file") + ", " + page::code(found.seeds_hash),
                  hashes(found.files)});
  }
  page::Table variants({{"Variant"}, {"Commands"}, {"Versions"}, {"Files (XXH3)"}});
  for (const Variant& variant : experiment.variants) {
    Html commands;
    for (const Member& member : variant.members) {
      commands += element("div", page::code(publishable(member)));
    }
    variants.add({variant.name.text, commands,
                  fmt::to_string(fmt::join(analysis.versions_of(variant, provenance), ", ")),
                  hashes(provenance.tools_of(variant))});
  }
  std::set<std::string> tools = {framework::version_line("braid")};
  for (const auto& [subject, found] : provenance.subjects) tools.insert(found.coverage_tool);
  tools.erase("");
  const Machine machine = Machine::here();
  return page::facts({{"Random seeds", fmt::format("{} to {}", experiment.first_seed,
                                                   experiment.first_seed + experiment.trials - 1)},
                      {"Measured by", fmt::to_string(fmt::join(tools, ", "))},
                      {"Machine", fmt::format("{}, {} MiB", machine.hardware(),
                                              with_commas(machine.memory_mb))},
                      {"System", fmt::format("{}, {}", machine.distribution, machine.kernel)},
                      {"Variables", fmt::to_string(fmt::join(variable_names(experiment), ", "))}}) +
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
       {"Bugs",
        "Groups of crashes, or the names that the target's pattern finds in its output. A survival "
        "curve is Kaplan and Meier's, with a 95% band from Greenwood's variance."},
       {"Lines, branches", "The corpus is replayed on a separate build, for gcov or llvm-cov."},
       {"Ranking",
        "On each target, the variant with the best median has rank 1 and scores 100. Friedman's "
        "test says whether the ranks differ at all, and not which pairs do."},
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

  if (!analysis.rankings.empty()) whole.sections.push_back({"Ranking", ranking_section(analysis)});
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
