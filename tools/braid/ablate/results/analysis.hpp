// The statistics of an experiment's trials, with their caveats. Failed trials are left out.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ablate/results/measures.hpp"
#include "ablate/results/statistics.hpp"
#include "ablate/results/survival.hpp"
#include "ablate/running/schedule.hpp"

namespace braid::ablate {

// The trials of one variant on one target.
struct Cell {
  using Figure = std::function<std::optional<double>(const Result&)>;

  // These three are over the trials that have the figure.
  [[nodiscard]] Sample sample(const Figure& figure) const;
  [[nodiscard]] std::optional<Median> spread(const Figure& figure) const;
  [[nodiscard]] std::optional<double> median(const Figure& figure) const;

  // The lines and branches that there are to cover.
  [[nodiscard]] std::optional<SourceCoverage> totals() const;

  const Subject* subject = nullptr;
  const Variant* variant = nullptr;
  std::vector<const Result*> results{};
  std::size_t failed = 0;

  // The remaining fields are set only if there is a result.
  Median edges{};
  std::vector<Median> curve{};  // At each of Analysis::moments.
  std::size_t crashed = 0;
  double first_crash = 0;  // The median. Infinite unless more than half have crashed.
  std::size_t hung = 0;
  std::size_t out_of_memory = 0;
};

// One bug of one target.
struct Bug {
  std::string name;
  std::vector<Survival> survivals;  // For each variant.
};

enum class Verdict : std::uint8_t { better, worse, undecided, too_few_trials };

[[nodiscard]] std::string_view name_of(Verdict verdict);

struct Comparison {
  const Cell* cell = nullptr;
  const Cell* against = nullptr;
  const Measure* measure = nullptr;
  RankTest test{};  // It counts the pairs in which `cell` does better.
  double adjusted_p = 1;
  Verdict verdict = Verdict::undecided;
};

// The variants across the targets, by their medians of one measure. A target counts if every
// variant has the figure there, and some variant has found something.
struct Ranking {
  const Measure* measure = nullptr;
  std::size_t targets = 0;
  FriedmanTest test{};           // The best variant on a target has rank 1.
  std::vector<double> scores{};  // Each variant's mean, where the best on a target scores 100.
};

struct Analysis {
  // Both arguments have to outlive this object. The records are in the order of `trials_of`.
  Analysis(const Experiment& of, std::span<const Record> all);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  [[nodiscard]] std::span<const Cell> cells_of(const Subject& subject) const;

  [[nodiscard]] const Measure& measure(Measure::Kind kind) const {
    return measures[static_cast<std::size_t>(kind)];
  }

  // Whether the measure has something to say on this target. A count of bugs does not if the
  // target's crashes are all of one group, since the first crash then says the same.
  [[nodiscard]] bool shows(const Subject& subject, const Measure& measure) const;

  // Null if `cell` was not compared with the baseline.
  [[nodiscard]] const Comparison* with_baseline(const Cell& cell, const Measure& measure) const;

  // The versions that Braid's fuzzers printed at the start, and that others left in their
  // statistics.
  [[nodiscard]] std::set<std::string> versions_of(const Variant& variant,
                                                  const Provenance& provenance) const;

  const Experiment& experiment;
  std::span<const Record> records;
  std::vector<double> moments;
  std::vector<Cell> cells;
  std::vector<Measure> measures;
  std::map<const Subject*, std::vector<Bug>> bugs;
  std::vector<Comparison> comparisons;
  std::vector<Ranking> rankings;
  std::vector<std::string> caveats;  // Whole sentences.
};

}  // namespace braid::ablate
