// A picture of the campaign at one moment, for monitors and the statistics files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <braid/base/records/execution.hpp>
#include <braid/framework/parts.hpp>

namespace braid {

// The figures that carry over when a campaign is resumed.
struct Totals {
  double seconds = 0;
  std::uint64_t execs = 0;
  std::uint64_t timeouts = 0;  // Runs that were cut short, for their time or their work.
  std::uint64_t cycles = 0;
  std::uint64_t cycles_without_finds = 0;
  // In seconds since the epoch; 0 for never.
  std::int64_t last_find = 0;
  std::int64_t last_crash = 0;
  std::int64_t last_hang = 0;
  // These are measured in the campaign's own seconds and executions.
  double seconds_at_last_find = 0;
  double longest_without_find = 0;
  std::uint64_t execs_at_last_crash = 0;
  std::uint64_t next_entry = 0;  // The lowest number that `queue/` has never had.
};

// One instance of a -j campaign.
struct InstanceStatus {
  std::string name;
  bool fuzzing = false;  // False while it starts, and after it has ended.
  std::uint64_t restarts = 0;
  double seconds = 0;
  std::uint64_t execs = 0;
  double execs_per_second = 0;
  std::uint64_t entries = 0;
  std::uint64_t edges = 0;
  std::uint64_t crashes = 0;
};

struct Status {
  std::string fuzzer;
  std::string command;
  Totals totals;
  double execs_per_second = 0;  // Over about the last second.
  bool final = false;

  std::uint64_t entries = 0;
  std::uint64_t variable = 0;  // Entries whose edges differ from run to run.
  std::uint64_t pending = 0;   // Entries that have not had a turn.
  std::uint64_t favoured = 0;
  std::uint64_t pending_favoured = 0;
  std::uint64_t current_entry = 0;
  std::uint64_t max_depth = 0;
  std::uint64_t crashes = 0;  // Files.
  // If a part tells crashes apart: an id for each group, which is the same in every process.
  std::optional<std::vector<std::uint64_t>> crash_groups;
  std::uint64_t hangs = 0;
  std::uint64_t out_of_memory = 0;
  std::uint64_t flaky = 0;
  // How many saved findings still fail and are not listed by --known, and the first of them.
  std::uint64_t open_findings = 0;
  Finding first_finding;

  std::string executor;  // Its name.

  std::uint64_t edges = 0;        // Taken by the entries in `queue/`.
  std::uint64_t known_edges = 0;  // All that the executor has numbered.
  std::uint64_t unstable_edges = 0;

  std::vector<std::pair<std::string, Effort>> stages;
  std::vector<std::pair<std::string, std::string>> facts;  // Any other lines that parts want shown.
  std::vector<InstanceStatus> instances;                   // Under -j, where the rest is their sum.

  [[nodiscard]] std::uint64_t distinct_crashes() const {
    return crash_groups ? crash_groups->size() : crashes;
  }

  // The percentage of edges that behave the same on every run of an input.
  [[nodiscard]] double stability() const {
    if (unstable_edges >= edges) return unstable_edges == 0 ? 100 : 0;
    return 100 * static_cast<double>(edges - unstable_edges) / static_cast<double>(edges);
  }
};

}  // namespace braid
