// Enforces the limits of a native process from outside, by polling it. Nearly all runs end before
// the first poll, and cost nothing.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>

#include <braid/base/records/execution.hpp>

namespace braid::executor_support {

struct RunLimits {
  std::chrono::milliseconds time{};
  std::uint64_t memory = 0;  // Resident bytes; 0 for no limit.

  // The limits for a run with this budget of work. Time stands in for work that cannot be counted.
  [[nodiscard]] RunLimits within(Work limit) const;

  // The result of a run that was ended for its time or its work.
  [[nodiscard]] Execution timeout(Work limit) const;
};

enum class Excess : std::uint8_t { none, time, memory };

// Watches one run.
class Watchdog {
 public:
  static constexpr std::chrono::milliseconds period{10};

  // Only memory beyond what `parent` holds counts against the limit.
  Watchdog(pid_t parent, RunLimits limits) : parent_(parent), limits_(limits) {}

  [[nodiscard]] Excess look_at(pid_t process);

  // The work to charge for the time so far. It is zero for a short run and rounded coarsely for a
  // long one, so that it usually repeats.
  [[nodiscard]] Work work() const;

 private:
  using Clock = std::chrono::steady_clock;

  pid_t parent_;
  RunLimits limits_;
  // The time spent running or blocked. Waiting for a busy CPU does not count, so load cannot fake a
  // hang.
  Clock::duration elapsed_{};
  Clock::time_point last_look_{};
  Clock::duration last_cpu_time_{};
};

}  // namespace braid::executor_support
