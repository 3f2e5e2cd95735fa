// How one run ended, and what it was allowed.
#pragma once

#include <csignal>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include <braid/base/records/finding.hpp>

namespace braid {

// The cost of a run in a unit that repeats exactly, unlike time, so that a seeded campaign makes
// the same decisions twice. One unit is about one loop iteration or function call in the target.
using Work = std::uint64_t;

inline constexpr Work unlimited_work = std::numeric_limits<Work>::max();

// A rough rate, for weighing a cost that is known only in time. Nothing depends on its accuracy.
inline constexpr Work work_per_millisecond = 100'000;

// The total cost of some runs. Even an empty run has to be started, judged and cleaned up after.
[[nodiscard]] constexpr Work cost_of_runs(std::uint64_t runs, Work work) {
  constexpr Work overhead = work_per_millisecond / 100;
  return runs * overhead + work;
}

enum class Outcome : std::uint8_t {
  exit,
  crash,
  timeout,
  stopped,  // Ended early, because an observer had seen all that it was asked for.
  out_of_memory,
};

[[nodiscard]] constexpr std::string_view name_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::exit:
      return "exit";
    case Outcome::crash:
      return "crash";
    case Outcome::timeout:
      return "timeout";
    case Outcome::stopped:
      return "stopped";
    case Outcome::out_of_memory:
      return "out-of-memory";
  }
  return "unknown";
}

// How a run has come to wait for ever, or for longer than its time limit.
enum class Stall : std::uint8_t {
  none,
  idle,      // Every thread waits, and nothing more can come.
  deadlock,  // Some of its threads wait for one another in a cycle.
};

// Asks the emulator to repeat the run with heap checking, if it ends well without. A heap error
// then makes the run a crash that `is_silent`.
struct WithHeapCheck {
  // The run goes on after this many errors, if it has another, and after those of these groups.
  std::uint8_t passed_errors = 0;
  std::span<const std::uint64_t> ignored_groups{};
  // Receives what the repeat has cost, which the run's work leaves out. It is left alone if there
  // has been no repeat.
  Work* cost = nullptr;
};

struct Execution {
  Outcome outcome = Outcome::exit;
  int code = 0;  // The exit status. For a crash it is the signal, or 0 if there was none.
  Work work = 0;

  // Further details of a crash, if the executor knows them. See Finding.
  FindingKind kind = FindingKind::signal;
  std::uint8_t status = 0;
  bool in_child = false;
  std::uint64_t group = 0;
  // It jumped or returned to a wild address, so its last edges may be none of the program's.
  bool has_strayed = false;

  // A run that stalls is a time-out, unless going idle is how the target finishes.
  Stall stall = Stall::none;

  bool is_silent = false;  // It is a crash only with heap checking. See WithHeapCheck.
  std::uint8_t passed_heap_errors = 0;

  // Whether the run is a finding by its outcome alone.
  [[nodiscard]] bool failed() const {
    return outcome != Outcome::exit && outcome != Outcome::stopped;
  }

  // Whether it is a time-out in which the target only waited.
  [[nodiscard]] bool is_stalled() const {
    return outcome == Outcome::timeout && stall != Stall::none;
  }
  [[nodiscard]] bool is_idle_hang() const { return is_stalled() && stall == Stall::idle; }

  // Whether it is a crash by one of the processor's faults, which is not how a watchdog ends a run.
  [[nodiscard]] bool faulted() const {
    return outcome == Outcome::crash && (kind == FindingKind::sanitizer || code == SIGSEGV ||
                                         code == SIGBUS || code == SIGFPE || code == SIGILL);
  }

  // The run as a finding. Call it only if the run has failed, or `Report` wants it.
  [[nodiscard]] Finding finding() const {
    if (outcome == Outcome::crash)
      return {kind, code, status, in_child, group, false, {}, is_silent, passed_heap_errors};
    if (outcome == Outcome::timeout) {
      return {.kind = FindingKind::hang, .is_deadlock = stall == Stall::deadlock};
    }
    return {.kind = failed() ? FindingKind::out_of_memory : FindingKind::oracle};
  }
};

// A feedback's verdict on a run. Only `high` is written to disk: `low` puts the input in the
// corpus's bounded, transient tier.
enum class Interest : std::uint8_t { none, low, high };

}  // namespace braid
