// Checks an experiment against this machine before any trial runs, and notes what it finds there.
#pragma once

#include <map>
#include <set>
#include <string>

#include <braid/base/process/interrupt.hpp>

#include "ablate/experiment/experiment.hpp"
#include "ablate/running/result.hpp"

namespace braid::ablate {

// Hashes are XXH3, as in a campaign's target.json.
using FileHashes = std::map<std::string, std::string>;  // By path.

struct Provenance {
  struct OfSubject {
    // The program, the libraries whose edges count, the emulator, the program's other builds and
    // its list of bugs.
    FileHashes files;
    std::string coverage_tool;  // With its version.
    std::size_t seeds = 0;
    std::string seeds_hash;
    bool has_fixed_input = false;  // With --file, which two trials cannot have at once.
  };

  [[nodiscard]] Setup setup_of(const Trial& trial) const;
  [[nodiscard]] FileHashes tools_of(const Variant& variant) const;

  std::map<const Subject*, OfSubject> subjects;
  std::map<const Variant*, std::set<std::string>> versions;
  // The programs and dictionaries that the commands name.
  std::map<std::pair<const Subject*, const Variant*>, FileHashes> tools;
};

// It runs each target on a seed, and starts each of Braid's fuzzers with its flags. Other commands
// are only looked for. Throws ExperimentError, or Stopped.
[[nodiscard]] Provenance preflight(const Experiment& experiment, const Interrupt& interrupt);

}  // namespace braid::ablate
