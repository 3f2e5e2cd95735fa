// The machine on which an experiment runs, and what may be published of its environment.
#pragma once

#include <cstdint>
#include <string>

#include "ablate/experiment/experiment.hpp"

namespace braid::ablate {

// What cannot be found out is empty, or 0.
struct Machine {
  [[nodiscard]] static Machine here();

  [[nodiscard]] std::string hardware() const;

  std::string processor;
  std::uint64_t cores = 0;
  std::uint64_t memory_mb = 0;
  std::string kernel;
  std::string distribution;
};

// The variables that trials get. Their values are left out, because results get published.
[[nodiscard]] Words variable_names(const Experiment& experiment);

// A command, without the values that it gives to variables through `env`, --env or a shell.
[[nodiscard]] Words publishable(const std::vector<Word>& command);
// The same as one line, which starts with the names of the member's own variables.
[[nodiscard]] std::string publishable(const Member& member);

}  // namespace braid::ablate
