#include "ablate/results/measures.hpp"

#include <algorithm>

#include "ablate/results/statistics.hpp"

namespace braid::ablate {

std::vector<Measure> measures_of(const Experiment& experiment) {
  using Kind = Measure::Kind;
  using Value = std::optional<double>;
  const auto covered = [](std::uint64_t SourceCoverage::* count) {
    return [count](const Result& result) {
      return result.coverage ? Value((*result.coverage).*count) : std::nullopt;
    };
  };
  std::vector<Measure> measures = {
      {Kind::edges, "edges", [](const Result& result) { return Value(result.edges()); }},
      {Kind::first_crash, "first crash",
       [](const Result& result) { return result.first_crash.value_or(never); }, true},
      {Kind::bugs, "bugs",
       [](const Result& result) { return result.bugs ? Value(result.bugs->size()) : Value(); }},
      {Kind::lines, "lines", covered(&SourceCoverage::lines)},
      {Kind::branches, "branches", covered(&SourceCoverage::branches)}};
  for (const Word& counter : experiment.counters) {
    const auto value = [name = counter.text](const Result& result) {
      return result.counters.contains(name) ? Value(result.counters.at(name)) : std::nullopt;
    };
    measures.push_back({Kind::counter, counter.text, value,
                        std::ranges::count(experiment.lower_is_better, counter.text) > 0});
  }
  return measures;
}

}  // namespace braid::ablate
