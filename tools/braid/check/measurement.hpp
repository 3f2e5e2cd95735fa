// Runs a target's seeds for a few seconds, as a campaign would, and measures those runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <braid/executors/qemu/run_profile.hpp>
#include <braid/framework/store/input_files.hpp>

#include "replay/replayer.hpp"

namespace braid::check {

struct SeedResult {
  std::string name;
  Execution execution;
};

struct ModuleUse {
  std::string name;
  bool covered = false;
  std::size_t edges = 0;
  std::size_t input_edges = 0;  // Those that an empty input does not take.
  double work_share = 0;        // From samples. 0 for all if the runs are too short to sample.
};

struct Measurement {
  Target target;  // With what the seeds have taught.
  std::size_t seeds_given = 0;
  std::vector<SeedResult> seeds;  // Those that there was time for.
  std::vector<Bytes> usable;      // Of the seeds that exit.

  std::uint64_t runs = 0;
  double runs_per_second = 0;
  std::size_t edges = 0;
  std::size_t unstable_edges = 0;
  std::size_t input_edges = 0;
  Work mean_work = 0;
  double fixed_share = 0;  // An empty input's work, as a share of a seed's.

  // A fork server tells neither.
  std::optional<RunProfile> profile;
  std::vector<ModuleUse> modules;

  [[nodiscard]] double stability() const;
};

// `replayer` has not been started. Throws UsageError if the target cannot be fuzzed, and Stopped.
[[nodiscard]] Measurement measure(Settings settings, std::uint64_t seconds, Replayer& replayer);

// Fills in the modules' shares of the work. It starts an emulator of its own, so the first replayer
// must be gone.
void sample_work(Measurement& measurement);

}  // namespace braid::check
