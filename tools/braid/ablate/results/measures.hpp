// The figures of a trial by which variants are compared. All get the same tests.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ablate/experiment/experiment.hpp"
#include "ablate/running/result.hpp"

namespace braid::ablate {

struct Measure {
  enum class Kind : std::uint8_t { edges, first_crash, bugs, lines, branches, counter };

  Kind kind = Kind::edges;
  std::string name;
  // Nothing if the trial has no such figure. The time to a crash that never came is infinite.
  std::function<std::optional<double>(const Result&)> of;
  bool lower_is_better = false;
};

// One of each kind, in the order of the kinds, and then the experiment's counters.
[[nodiscard]] std::vector<Measure> measures_of(const Experiment& experiment);

}  // namespace braid::ablate
