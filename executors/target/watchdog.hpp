// Holds a native process to its limits from outside, by looking at it now and then. A run that is
// over before the first look, as nearly all are, costs nothing.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>

#include <braid/base/records/execution.hpp>

namespace braid::executor_support {

struct RunLimits {
  std::chrono::milliseconds time{};
  std::uint64_t memory = 0;  // Resident bytes; 0 for no limit.

  // For a run that may do this much work. The clock stands in where the work cannot be counted.
  [[nodiscard]] RunLimits within(Work limit) const;

  // What a run is charged that was ended for its time or its work.
  [[nodiscard]] Execution timeout(Work limit) const;
};

enum class Excess : std::uint8_t { none, time, memory };

// Watches one run.
class Watchdog {
 public:
  static constexpr std::chrono::milliseconds period{10};

  // Memory counts from what `parent` holds.
  Watchdog(pid_t parent, RunLimits limits) : parent_(parent), limits_(limits) {}

  [[nodiscard]] Excess look_at(pid_t process);

  // The work that the time so far stands for: none for a short run, and coarse for a long one, so
  // that it mostly repeats.
  [[nodiscard]] Work work() const;

 private:
  using Clock = std::chrono::steady_clock;

  pid_t parent_;
  RunLimits limits_;
  // Running or blocked. Waiting for a busy CPU does not count, so load cannot fake a hang.
  Clock::duration elapsed_{};
  Clock::time_point last_look_{};
  Clock::duration last_cpu_time_{};
};

}  // namespace braid::executor_support
