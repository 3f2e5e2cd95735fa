// Kaplan and Meier's estimate of the chance that a bug is still unfound at each moment.
#pragma once

#include <cstddef>
#include <vector>

namespace braid::ablate {

// A trial has either found the bug at this moment, or ended then without it.
struct Observation {
  double moment = 0;
  bool found = false;
};

struct Survival {
  struct Step {
    double moment = 0;
    std::size_t at_risk = 0;  // The trials that were still looking.
    std::size_t found = 0;
    double share = 1;
    // A 95% interval from Greenwood's variance, on the log-log scale so that it lies within 0 to 1.
    double low = 1;
    double high = 1;
  };

  [[nodiscard]] std::size_t found() const;
  // The moment by which half of the trials find the bug. Infinite if that lies beyond the data.
  [[nodiscard]] double median() const;
  // The area under the curve up to `end`: the mean time to the bug, if none is longer than that.
  [[nodiscard]] double restricted_mean(double end) const;

  std::size_t trials = 0;
  std::vector<Step> steps;  // One for each moment at which the bug was found.
};

[[nodiscard]] Survival kaplan_meier(std::vector<Observation> observations);

}  // namespace braid::ablate
