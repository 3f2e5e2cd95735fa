#include "ablate/results/analysis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid::ablate {
namespace {

constexpr int curve_steps = 200;
constexpr double never = std::numeric_limits<double>::infinity();
// A trial with a budget in time that got less of a core than this was probably held up.
constexpr double fair_share = 0.8;

Sample sample_of(const Cell& cell, const std::function<double(const Result&)>& figure) {
  Sample sample;
  for (const Result* result : cell.results) sample.push_back(figure(*result));
  return sample;
}

double first_crash_of(const Result& result) { return result.first_crash.value_or(never); }

// Greater is better.
Sample scores(const Cell& cell, Measure measure) {
  return sample_of(cell, [&](const Result& result) {
    return measure == Measure::edges ? static_cast<double>(result.edges())
                                     : -first_crash_of(result);
  });
}

void summarise(Cell& cell, std::span<const double> moments) {
  if (cell.results.empty()) return;
  cell.edges = median_of(scores(cell, Measure::edges));
  for (const double moment : moments) {
    cell.curve.push_back(median_of(sample_of(
        cell, [&](const Result& result) { return static_cast<double>(result.edges_at(moment)); })));
  }
  const Sample crashes = sample_of(cell, first_crash_of);
  cell.crashed = crashes.size() - static_cast<std::size_t>(std::ranges::count(crashes, never));
  cell.first_crash = median_of(crashes).value;
  for (const Result* result : cell.results) {
    if (result->hangs > 0) ++cell.hung;
    if (result->out_of_memory > 0) ++cell.out_of_memory;
  }
}

std::vector<Comparison> compare(const Analysis& analysis, Measure measure) {
  const Experiment& experiment = analysis.experiment;
  std::vector<Comparison> family;
  const auto add = [&](const Cell& cell, const Cell& against) {
    if (cell.results.empty() || against.results.empty()) return;
    if (measure == Measure::first_crash && cell.crashed + against.crashed == 0) return;
    family.push_back(
        {&cell, &against, measure, rank_test(scores(cell, measure), scores(against, measure))});
  };
  for (const Subject& subject : experiment.subjects) {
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
    const double least = least_p(each.cell->results.size(), each.against->results.size());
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
  const auto repeats = [](const Cell* cell) {
    const auto [least, most] = std::ranges::minmax(scores(*cell, Measure::edges));
    return least == most;
  };
  return comparison.measure == Measure::edges && comparison.adjusted_p <= significance_level &&
         repeats(comparison.cell) && repeats(comparison.against);
}

std::vector<std::string> caveats_of(const Analysis& analysis) {
  std::size_t missing = 0;
  std::size_t failed = 0;
  std::size_t unrepeated = 0;
  std::size_t held_up = 0;
  std::size_t early = 0;
  for (const auto& [trial, result] : analysis.records) {
    if (!result || !result->counts()) {
      ++(result ? failed : missing);
      continue;
    }
    if (result->unrepeated_crashes > 0) ++unrepeated;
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
  note(held_up, "used under 80% of a core. On a busy machine, a budget in time is not fair.");
  note(early, "ended within half of the budget. Their last figures stand for the rest.");
  if (std::ranges::any_of(analysis.comparisons, rests_on_repeats)) {
    caveats.emplace_back(
        "Some verdicts are on variants whose trials all had the same edges. If the random seed "
        "plays no part, that is one result repeated, and p says nothing.");
  }

  for (const Measure measure : {Measure::edges, Measure::first_crash}) {
    const auto too_few = [&](const Comparison& each) {
      return each.measure == measure && each.verdict == Verdict::too_few_trials;
    };
    if (std::ranges::none_of(analysis.comparisons, too_few)) continue;
    const auto count = static_cast<std::size_t>(
        std::ranges::count(analysis.comparisons, measure, &Comparison::measure));
    caveats.push_back(fmt::format(
        "There are too few trials to tell: for {} of {}, no result is significant with fewer than "
        "{} trials of each variant.",
        counted(count, "comparison"), measure == Measure::edges ? "edges" : "first crashes",
        fewest_trials(count)));
  }
  return caveats;
}

}  // namespace

std::optional<double> Cell::median(
    const std::function<std::optional<double>(const Result&)>& figure) const {
  Sample sample;
  for (const Result* result : results) {
    if (const std::optional<double> value = figure(*result)) sample.push_back(*value);
  }
  return sample.empty() ? std::nullopt : std::optional(median_of(sample).value);
}

std::optional<double> Cell::median_counter(const std::string& name) const {
  return median([&](const Result& result) {
    return result.counters.contains(name) ? std::optional(result.counters.at(name)) : std::nullopt;
  });
}

std::string_view name_of(Measure measure) {
  return measure == Measure::edges ? "edges" : "first crash";
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array names = {"better", "worse", "no difference shown", "too few trials"};
  return names[static_cast<std::size_t>(verdict)];
}

Analysis::Analysis(const Experiment& of, std::span<const Record> all)
    : experiment(of), records(all) {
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
  for (Cell& cell : cells) summarise(cell, moments);
  for (const Measure measure : {Measure::edges, Measure::first_crash}) {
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

const Comparison* Analysis::with_baseline(const Cell& cell, Measure measure) const {
  const auto found = std::ranges::find_if(comparisons, [&](const Comparison& each) {
    return each.cell == &cell && each.measure == measure &&
           each.against->variant == &experiment.variants[experiment.baseline];
  });
  return found == comparisons.end() ? nullptr : &*found;
}

}  // namespace braid::ablate
