#include <braid/executors/qemu/run_profile.hpp>

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid {
namespace {

// Below 200 runs a second, a day is too short for most of what a fuzzer could find.
constexpr double slow_run_ms = 5;
constexpr double many_forks = 0.1;
constexpr double many_timeouts = 0.25;
constexpr std::uint64_t large_input = 32 << 10;

std::string advice_on_forks(const RunProfile& profile) {
  if (profile.always_forks) return "every run gets a new process; drop --executor-mode fork";
  const std::string& cause = profile.fork_cause;
  const bool starts_children =
      cause.starts_with("exec") || cause.starts_with("clone") || cause.ends_with("fork");
  return fmt::format("{:.0f}% of runs need a new process{}; {}", 100 * profile.forked_share(),
                     cause.empty() ? "" : ", because of " + printable(cause),
                     starts_children
                         ? "if a child parses the input, name that program as the target"
                         : "if the target has an option that avoids this, give it");
}

}  // namespace

double RunProfile::milliseconds_per_run() const {
  return 1000 * time.count() / static_cast<double>(std::max<std::uint64_t>(runs, 1));
}

double RunProfile::forked_share() const {
  return static_cast<double>(forked_runs) / static_cast<double>(std::max<std::uint64_t>(runs, 1));
}

bool RunProfile::is_slow() const { return milliseconds_per_run() >= slow_run_ms; }

std::vector<std::string> RunProfile::advice(const Target& target) const {
  std::vector<std::string> lines;
  if (snapshot_is_early) {
    lines.push_back(fmt::format(
        "the snapshot falls at the first {}, before the input is used, so each run repeats the "
        "start-up from there; if the target has an option that avoids that call, give it",
        printable(snapshot_call)));
  }
  if (forked_share() >= many_forks) lines.push_back(advice_on_forks(*this));
  if (!is_slow()) return lines;

  if (time_in_timeouts >= many_timeouts * time) {
    lines.push_back(fmt::format("{:.0f}% of the time goes to runs that time out; lower --timeout",
                                100 * (time_in_timeouts / time)));
  }
  if (const std::uint64_t size = input_bytes / runs; size >= large_input) {
    lines.push_back(fmt::format("inputs have {} on average; use smaller seeds, and lower --max-len",
                                counted(size, "byte")));
  }
  // A child's libraries are late too, but it would load them anew in any case.
  if (!late_libraries.empty() && forked_share() < many_forks) {
    lines.push_back(fmt::format(
        "runs load {} after the snapshot, starting with {}; --preload loads one before it",
        counted(late_libraries.size(), "shared object"), quoted(late_libraries.front())));
  }
  if (target.check_heap) {
    lines.emplace_back("--check-heap slows every allocation; build a corpus without it first");
  }
  if (lines.empty()) {
    lines.emplace_back(
        "the time goes to the target's own code; give it options that make it do less, or use "
        "more cores with -j");
  }
  return lines;
}

}  // namespace braid
