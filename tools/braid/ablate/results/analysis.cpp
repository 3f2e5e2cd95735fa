#include "ablate/results/analysis.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include <braid/base/text.hpp>

#include "ablate/results/ranking.hpp"
#include "ablate/running/machine.hpp"

namespace braid::ablate {
namespace {

constexpr int curve_steps = 200;
// A trial with a budget in time that got less of a core than this was probably held up.
constexpr double fair_share = 0.8;

// Greater is better.
Sample scores(const Cell& cell, const Measure& measure) {
  Sample sample = cell.sample(measure.of);
  if (measure.lower_is_better) std::ranges::transform(sample, sample.begin(), std::negate{});
  return sample;
}

void summarise(Cell& cell, const Analysis& analysis) {
  if (cell.results.empty()) return;
  cell.edges = median_of(cell.sample(analysis.measure(Measure::Kind::edges).of));
  for (const double moment : analysis.moments) {
    cell.curve.push_back(median_of(cell.sample(
        [&](const Result& result) { return static_cast<double>(result.edges_at(moment)); })));
  }
  const Sample crashes = cell.sample(analysis.measure(Measure::Kind::first_crash).of);
  cell.crashed = crashes.size() - static_cast<std::size_t>(std::ranges::count(crashes, never));
  cell.first_crash = median_of(crashes).value;
  for (const Result* result : cell.results) {
    if (result->hangs > 0) ++cell.hung;
    if (result->out_of_memory > 0) ++cell.out_of_memory;
  }
}

Survival survival_of(const std::string& bug, const Cell& cell, double end) {
  std::vector<Observation> observations;
  for (const Result* result : cell.results) {
    if (!result->bugs) continue;
    const bool found = result->bugs->contains(bug);
    observations.push_back({found ? result->bugs->at(bug) : end, found});
  }
  return kaplan_meier(std::move(observations));
}

std::vector<Bug> bugs_in(std::span<const Cell> cells, double end) {
  std::set<std::string> names;
  for (const Cell& cell : cells) {
    for (const Result* result : cell.results) {
      if (!result->bugs) continue;
      for (const auto& [name, moment] : *result->bugs) names.insert(name);
    }
  }
  std::vector<Bug> bugs;
  for (const std::string& name : names) {
    Bug& bug = bugs.emplace_back(Bug{name, {}});
    for (const Cell& cell : cells) bug.survivals.push_back(survival_of(name, cell, end));
  }
  return bugs;
}

std::vector<Comparison> compare(const Analysis& analysis, const Measure& measure) {
  const Experiment& experiment = analysis.experiment;
  std::vector<Comparison> family;
  const auto add = [&](const Cell& cell, const Cell& against) {
    const Sample first = scores(cell, measure);
    const Sample second = scores(against, measure);
    if (first.empty() || second.empty()) return;
    if (measure.kind == Measure::Kind::first_crash && cell.crashed + against.crashed == 0) return;
    family.push_back({&cell, &against, &measure, rank_test(first, second)});
  };
  for (const Subject& subject : experiment.subjects) {
    if (!analysis.shows(subject, measure)) continue;
    const std::span<const Cell> cells = analysis.cells_of(subject);
    const Cell& baseline = cells[experiment.baseline];
    for (const Cell& cell : cells) {
      if (&cell == &baseline) continue;
      add(cell, baseline);
      for (const Cell* other = cells.data(); experiment.all_pairs && other != &cell; ++other) {
        if (other != &baseline) add(cell, *other);
      }
    }
  }
  return family;
}

void judge(std::vector<Comparison>& family) {
  std::vector<double> p_values;
  p_values.reserve(family.size());
  for (const Comparison& each : family) p_values.push_back(each.test.p);
  const std::vector<double> adjusted = holm(p_values);
  for (std::size_t index = 0; index < family.size(); ++index) {
    Comparison& each = family[index];
    each.adjusted_p = adjusted[index];
    const double least = least_p(each.cell->sample(each.measure->of).size(),
                                 each.against->sample(each.measure->of).size());
    if (each.adjusted_p <= significance_level) {
      each.verdict = each.test.a12 > 0.5 ? Verdict::better : Verdict::worse;
    } else if (least * static_cast<double>(family.size()) > significance_level) {
      each.verdict = Verdict::too_few_trials;
    }
  }
}

bool was_held_up(const Result& result, Budget budget) {
  return budget.is_time() && result.cpu_seconds < fair_share * result.seconds;
}

bool ended_early(const Result& result, Budget budget) {
  const auto spent = budget.is_time() ? static_cast<std::uint64_t>(std::ceil(result.seconds))
                                      : result.execs.value_or(budget.amount);
  return spent < budget.amount / 2;
}

bool rests_on_repeats(const Comparison& comparison) {
  const auto repeats = [&](const Cell* cell) {
    const auto [least, most] = std::ranges::minmax(scores(*cell, *comparison.measure));
    return least == most;
  };
  return comparison.measure->kind == Measure::Kind::edges &&
         comparison.adjusted_p <= significance_level && repeats(comparison.cell) &&
         repeats(comparison.against);
}

// The trials with which every measure could give a verdict. 0 if none lacks any.
std::size_t trials_needed(const Analysis& analysis) {
  std::map<const Measure*, std::size_t> family_sizes;
  for (const Comparison& each : analysis.comparisons) ++family_sizes[each.measure];
  std::size_t needed = 0;
  for (const Comparison& each : analysis.comparisons) {
    if (each.verdict != Verdict::too_few_trials) continue;
    needed = std::max(needed, fewest_trials(family_sizes[each.measure]));
  }
  return needed;
}

std::vector<std::string> caveats_of(const Analysis& analysis) {
  std::size_t missing = 0;
  std::size_t failed = 0;
  std::size_t unrepeated = 0;
  std::size_t held_up = 0;
  std::size_t early = 0;
  std::size_t without_bugs = 0;
  std::map<std::string, std::size_t> on_hardware;
  for (const auto& [trial, result] : analysis.records) {
    if (!result || !result->counts()) {
      ++(result ? failed : missing);
      continue;
    }
    if (result->unrepeated_crashes > 0) ++unrepeated;
    if (!result->bugs) ++without_bugs;
    ++on_hardware[result->hardware];
    if (was_held_up(*result, analysis.experiment.budget)) ++held_up;
    if (ended_early(*result, analysis.experiment.budget)) ++early;
  }

  std::vector<std::string> caveats;
  const auto note = [&](std::size_t count, std::string_view text) {
    if (count == 0) return;
    caveats.push_back(fmt::format("{} of {} {}", with_commas(count),
                                  counted(analysis.records.size(), "trial"), text));
  };
  note(missing, "did not run. The same command resumes.");
  note(failed, "failed. Leaving those out may flatter a variant; the same command tries again.");
  note(unrepeated, "saved crashes that the measure could not repeat. Those do not count.");
  note(without_bugs, "were stored without their distinct bugs, and are left out of that count.");
  note(held_up, "used under 80% of a core. On a busy machine, a budget in time is not fair.");
  note(early, "ended within half of the budget. Their last figures stand for the rest.");
  for (const auto& [hardware, count] : on_hardware) {
    if (hardware.empty() || hardware == Machine::here().hardware()) continue;
    note(count, fmt::format("ran on another machine than this one: {}.", printable(hardware)));
  }
  const auto is_empty = [](const Cell& cell) { return cell.results.empty(); };
  if (analysis.experiment.subjects.size() > 1 && std::ranges::any_of(analysis.cells, is_empty)) {
    caveats.emplace_back(
        "The ranking leaves out each target on which some variant has no trial that counts.");
  }
  if (std::ranges::any_of(analysis.comparisons, rests_on_repeats)) {
    caveats.emplace_back(
        "Some verdicts are on variants whose trials all had the same edges. If the random seed "
        "plays no part, that is one result repeated, and p says nothing.");
  }

  if (const std::size_t needed = trials_needed(analysis); needed > 0) {
    caveats.push_back(fmt::format(
        "There are too few trials to tell: in some measures, no result is significant with fewer "
        "than {} trials of each variant.",
        needed));
  }
  return caveats;
}

}  // namespace

Sample Cell::sample(const Figure& figure) const {
  Sample values;
  for (const Result* result : results) {
    if (const std::optional<double> value = figure(*result)) values.push_back(*value);
  }
  return values;
}

std::optional<Median> Cell::spread(const Figure& figure) const {
  const Sample values = sample(figure);
  return values.empty() ? std::nullopt : std::optional(median_of(values));
}

std::optional<double> Cell::median(const Figure& figure) const {
  const std::optional<Median> found = spread(figure);
  return found ? std::optional(found->value) : std::nullopt;
}

std::optional<SourceCoverage> Cell::totals() const {
  if (results.empty() || !results.front()->coverage) return std::nullopt;
  // A library that only some inputs load adds its own.
  SourceCoverage most;
  for (const Result* result : results) {
    const SourceCoverage own = result->coverage.value_or(most);
    most.lines_total = std::max(most.lines_total, own.lines_total);
    most.branches_total = std::max(most.branches_total, own.branches_total);
  }
  return most;
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array names = {"better", "worse", "no difference shown", "too few trials"};
  return names[static_cast<std::size_t>(verdict)];
}

Analysis::Analysis(const Experiment& of, std::span<const Record> all)
    : experiment(of), records(all), measures(measures_of(of)) {
  for (int step = 0; step <= curve_steps; ++step) {
    moments.push_back(static_cast<double>(experiment.budget.amount) * step / curve_steps);
  }
  for (const Subject& subject : experiment.subjects) {
    for (const Variant& variant : experiment.variants) cells.push_back({&subject, &variant});
  }
  for (std::size_t index = 0; index < records.size(); ++index) {
    Cell& cell = cells[index % cells.size()];
    if (const std::optional<Result>& result = records[index].result; result && result->counts()) {
      cell.results.push_back(&*result);
    } else if (result) {
      ++cell.failed;
    }
  }
  for (Cell& cell : cells) summarise(cell, *this);
  for (const Subject& subject : experiment.subjects) {
    bugs[&subject] = bugs_in(cells_of(subject), moments.back());
  }
  for (const Measure& measure : measures) {
    if (const auto ranking = ranking_of(*this, measure)) rankings.push_back(*ranking);
    std::vector<Comparison> family = compare(*this, measure);
    judge(family);
    comparisons.insert(comparisons.end(), family.begin(), family.end());
  }
  caveats = caveats_of(*this);
}

std::span<const Cell> Analysis::cells_of(const Subject& subject) const {
  const auto first = std::ranges::find(cells, &subject, &Cell::subject);
  return {first, experiment.variants.size()};
}

std::set<std::string> Analysis::versions_of(const Variant& variant,
                                            const Provenance& provenance) const {
  std::set<std::string> versions;
  if (provenance.versions.contains(&variant)) versions = provenance.versions.at(&variant);
  for (const auto& [trial, result] : records) {
    if (trial.variant == &variant && result)
      versions.insert(result->versions.begin(), result->versions.end());
  }
  return versions;
}

bool Analysis::shows(const Subject& subject, const Measure& measure) const {
  if (measure.kind == Measure::Kind::bugs && !subject.bugs.given() &&
      bugs.at(&subject).size() < 2) {
    return false;
  }
  return std::ranges::any_of(cells_of(subject),
                             [&](const Cell& cell) { return !cell.sample(measure.of).empty(); });
}

const Comparison* Analysis::with_baseline(const Cell& cell, const Measure& measure) const {
  const auto found = std::ranges::find_if(comparisons, [&](const Comparison& each) {
    return each.cell == &cell && each.measure == &measure &&
           each.against->variant == &experiment.variants[experiment.baseline];
  });
  return found == comparisons.end() ? nullptr : &*found;
}

}  // namespace braid::ablate
