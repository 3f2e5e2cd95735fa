// The machine on which an experiment is reported.
#pragma once

#include <cstdint>
#include <string>

#include "ablate/experiment/experiment.hpp"

namespace braid::ablate {

// What cannot be found out is empty, or 0.
struct Machine {
  [[nodiscard]] static Machine here();

  std::string processor;
  std::uint64_t cores = 0;
  std::uint64_t memory_mb = 0;
  std::string kernel;
  std::string distribution;
};

// The variables that trials get. Their values are left out, because results get published.
[[nodiscard]] Words variable_names(const Experiment& experiment);

}  // namespace braid::ablate
