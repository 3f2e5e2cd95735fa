// The statistics of an experiment's trials, with their caveats. Failed trials are left out.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ablate/results/statistics.hpp"
#include "ablate/running/schedule.hpp"

namespace braid::ablate {

// The trials of one variant on one target.
struct Cell {
  // The median over the trials that have the figure.
  [[nodiscard]] std::optional<double> median(
      const std::function<std::optional<double>(const Result&)>& figure) const;
  [[nodiscard]] std::optional<double> median_counter(const std::string& name) const;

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

enum class Measure : bool { edges, first_crash };
enum class Verdict : std::uint8_t { better, worse, undecided, too_few_trials };

[[nodiscard]] std::string_view name_of(Measure measure);
[[nodiscard]] std::string_view name_of(Verdict verdict);

struct Comparison {
  const Cell* cell = nullptr;
  const Cell* against = nullptr;
  Measure measure = Measure::edges;
  RankTest test{};  // It counts the pairs in which `cell` has more edges, or crashes sooner.
  double adjusted_p = 1;
  Verdict verdict = Verdict::undecided;
};

struct Analysis {
  // Both arguments have to outlive this object. The records are in the order of `trials_of`.
  Analysis(const Experiment& of, std::span<const Record> all);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  [[nodiscard]] std::span<const Cell> cells_of(const Subject& subject) const;

  // Null if `cell` was not compared with the baseline.
  [[nodiscard]] const Comparison* with_baseline(const Cell& cell, Measure measure) const;

  // The versions that Braid's fuzzers printed at the start, and that others left in their
  // statistics.
  [[nodiscard]] std::set<std::string> versions_of(const Variant& variant,
                                                  const Provenance& provenance) const;

  const Experiment& experiment;
  std::span<const Record> records;
  std::vector<double> moments;
  std::vector<Cell> cells;
  std::vector<Comparison> comparisons;
  std::vector<std::string> caveats;  // Whole sentences.
};

}  // namespace braid::ablate
