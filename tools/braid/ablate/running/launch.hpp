// The command lines of a trial, and the environment that they run in.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ablate/experiment/experiment.hpp"

namespace braid::ablate {

struct Launch {
  std::string program;  // Its path.
  Words words;
  Words environment;  // Beyond the experiment's.
  std::string after;
  std::vector<std::size_t> cores{};  // To which it is bound, if there are any.
};

struct TrialFolders {
  std::filesystem::path out;
  std::string seeds;        // A folder. Empty leaves Braid's fuzzers to their default.
  bool is_dry_run = false;  // Braid's fuzzers stop as soon as they have started.
};

// Throws ExperimentError if a placeholder has no value, or the program cannot be found.
[[nodiscard]] Launch launch_of(const Trial& trial, std::size_t member, const TrialFolders& folders);

// The variables that trials get: a few of this process's, and the file's. The others are left out
// because they move the target's stack, and so could change what a seeded campaign does.
[[nodiscard]] Words trial_environment(const Experiment& experiment);

}  // namespace braid::ablate
