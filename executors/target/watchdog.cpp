#include <braid/executors/target/watchdog.hpp>

#include <algorithm>
#include <bit>

#include <braid/base/process/processes.hpp>

namespace braid::executor_support {
namespace {

using namespace std::chrono_literals;

// Well above any run that is too short to be charged for its time.
constexpr std::chrono::milliseconds least_patience = 50ms;
constexpr std::chrono::milliseconds shortest_charged = 2 * Watchdog::period;

}  // namespace

RunLimits RunLimits::within(Work limit) const {
  const std::chrono::milliseconds equivalent(limit / work_per_millisecond);
  return {std::min(time, std::max(equivalent, least_patience)), memory};
}

Execution RunLimits::timeout(Work limit) const {
  return {Outcome::timeout, 0,
          std::min(limit, static_cast<Work>(time.count()) * work_per_millisecond)};
}

Excess Watchdog::look_at(pid_t process) {
  const ProcessUsage usage = usage_of(process);
  const Clock::time_point now = Clock::now();
  if (last_look_ != Clock::time_point{}) {
    // A long gap means that the watcher itself was held up, or suspended.
    const Clock::duration gap = std::min<Clock::duration>(now - last_look_, 2 * period);
    elapsed_ += std::max(usage.cpu_time - last_cpu_time_, usage.blocked ? gap : 0ms);
  }
  last_look_ = now;
  last_cpu_time_ = usage.cpu_time;

  if (limits_.memory != 0 && usage.resident > limits_.memory &&
      usage.resident > limits_.memory + usage_of(parent_).resident) {
    return Excess::memory;
  }
  return elapsed_ >= limits_.time ? Excess::time : Excess::none;
}

Work Watchdog::work() const {
  if (elapsed_ < shortest_charged) return 0;
  return std::bit_ceil(static_cast<Work>((elapsed_ + period) / 1ms)) * work_per_millisecond;
}

}  // namespace braid::executor_support
