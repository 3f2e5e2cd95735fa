// What is known of one trial that has ended. It is kept as result.json.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ablate/experiment/words.hpp"

namespace braid::ablate {

// All that a trial's outcome depends on, by description: {"the budget", "60 seconds"}.
using Setup = std::map<std::string, std::string>;

// The moment at which each bug was first found, by its name.
using BugMoments = std::map<std::string, double>;

// What a build for gcov or llvm-cov has counted.
struct SourceCoverage {
  std::uint64_t lines = 0;
  std::uint64_t lines_total = 0;
  std::uint64_t branches = 0;
  std::uint64_t branches_total = 0;
};

// Moments are in the budget's unit.
struct Result {
  struct Step {
    double moment = 0;
    std::uint64_t edges = 0;
  };

  [[nodiscard]] bool counts() const { return failure.empty(); }
  [[nodiscard]] std::uint64_t edges() const { return curve.empty() ? 0 : curve.back().edges; }
  [[nodiscard]] std::uint64_t edges_at(double moment) const;

  [[nodiscard]] std::string encode() const;
  // Nothing if the text is damaged.
  [[nodiscard]] static std::optional<Result> decode(std::string_view text);

  std::string failure;
  Setup setup;
  Words commands;
  std::string hardware;  // Empty if it was not stored.
  double seconds = 0;
  double cpu_seconds = 0;

  // These come from replaying the corpus.
  std::vector<Step> curve;
  std::optional<double> first_crash;
  std::uint64_t entries = 0;
  std::uint64_t crashes = 0;
  std::uint64_t unrepeated_crashes = 0;
  std::map<std::string, std::uint64_t> crashes_by_kind;
  std::optional<BugMoments> bugs;  // A stored result may lack them.
  BugMoments unlisted_bugs;
  std::optional<SourceCoverage> coverage;

  // These are as the fuzzers report them.
  std::uint64_t hangs = 0;
  std::uint64_t out_of_memory = 0;
  std::optional<std::uint64_t> execs;
  std::map<std::string, double> counters;
  Words versions;
};

}  // namespace braid::ablate
