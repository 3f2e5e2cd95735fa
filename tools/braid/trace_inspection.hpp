// What `braid trace` finds out about traces, one input at a time.
#pragma once

#include <iosfwd>

#include <braid/stages/concolic/branch_filter.hpp>
#include <braid/stages/concolic/chosen_solver.hpp>
#include <braid/stages/concolic/trace_walk.hpp>

#include "replay/replayer.hpp"

namespace braid {

// Counts are sums over the inputs, and times are medians.
struct TraceReport {
  std::uint64_t inputs = 0;
  std::uint64_t cut_short = 0;
  std::uint64_t queries = 0;
  std::uint64_t expressions = 0;
  std::uint64_t operations = 0;
  std::uint64_t backed_off = 0;
  std::map<std::string, std::uint64_t> concretised;
  double seconds_per_trace = 0;
  double seconds_per_run = 0;
  std::uint64_t mismatches = 0;
  std::uint64_t answers = 0;
  std::uint64_t flipped = 0;
};

class TraceInspection {
 public:
  explicit TraceInspection(Replayer& replayer)
      : executor_(replayer.emulator()), session_(replayer.session()) {}

  // The functions below work on the input that was traced last.
  void trace(Bytes input, std::uint64_t rounds);

  void check(const std::string& name);
  void write_queries(std::ostream& out);
  // Call this last: it traces the answers, which replaces the input's trace.
  void solve(const ChosenSolver::Options& options, std::optional<std::uint64_t> milliseconds);

  [[nodiscard]] TraceReport report();

 private:
  [[nodiscard]] const trace::Pools& pools() { return executor_.parts.get<TraceObserver>().pools(); }
  [[nodiscard]] concolic::Trace with(std::vector<bool> admitted);

  Replayer::Emulator& executor_;
  const Session& session_;
  Bytes input_;
  TraceReport report_;
  std::vector<double> trace_seconds_;
  std::vector<double> run_seconds_;
  concolic::BranchFilter filter_;
};

}  // namespace braid
