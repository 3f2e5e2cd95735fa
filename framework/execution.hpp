// How one run ended, and what it was allowed.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

namespace braid {

// The cost of a run in a unit that repeats exactly, unlike time, so that a seeded campaign makes
// the same decisions twice. One unit is about one loop iteration or function call in the target.
using Work = std::uint64_t;

inline constexpr Work unlimited_work = std::numeric_limits<Work>::max();

// A rough rate, for weighing a cost that is known only in time. Nothing depends on its accuracy.
inline constexpr Work work_per_millisecond = 100'000;

// What runs cost in all. Even one that does nothing has to be started, judged and cleaned up after.
[[nodiscard]] constexpr Work cost_of_runs(std::uint64_t runs, Work work) {
  constexpr Work overhead = work_per_millisecond / 100;
  return runs * overhead + work;
}

enum class Outcome : std::uint8_t {
  exit,
  crash,
  timeout,
  stopped,  // Ended early, because an observer had seen all that it was asked for.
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
  }
  return "unknown";
}

struct Execution {
  Outcome outcome = Outcome::exit;
  int code = 0;  // The exit status, or the signal.
  Work work = 0;
};

// A feedback's verdict on a run. Only `high` is written to disk: `low` puts the input in the
// corpus's bounded, transient tier.
enum class Interest : std::uint8_t { none, low, high };

}  // namespace braid
