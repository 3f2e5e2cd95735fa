// What the emulator's plain runs have cost, and what would make them faster. Runs that log
// comparisons or are traced do not count.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <braid/framework/settings.hpp>

namespace braid {

struct RunProfile {
  using Duration = std::chrono::duration<double>;

  std::string emulator;       // Its file.
  std::string snapshot_call;  // Empty if the snapshot is at the entry point.
  bool snapshot_is_early = false;
  bool always_forks = false;
  std::string fork_cause;                   // The latest.
  std::vector<std::string> late_libraries;  // The paths of those that runs have loaded.

  std::uint64_t runs = 0;
  std::uint64_t forked_runs = 0;
  std::uint64_t input_bytes = 0;

  Duration time{};  // All that the fuzzer has waited for. What no run took went to new workers.
  Duration time_in_runs{};
  Duration time_in_timeouts{};  // A part of the above.

  [[nodiscard]] double milliseconds_per_run() const;
  [[nodiscard]] double forked_share() const;
  [[nodiscard]] bool is_slow() const;

  // One line for each thing that would help, the most useful first.
  [[nodiscard]] std::vector<std::string> advice(const Target& target) const;
};

}  // namespace braid
