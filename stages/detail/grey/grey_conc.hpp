// GreyConc (Algorithm 1 of the Eclipser paper): the work on one byte of one seed. It runs the
// target only through a Runner, so it needs no templates.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <braid/base/random.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/stages/detail/grey/search.hpp>
#include <braid/stages/detail/grey/trace_store.hpp>
#include <braid/stages/frontier.hpp>
#include <braid/stages/grey/seed.hpp>

namespace braid::grey {

struct Runner {
  struct Result {
    Trace trace;             // Valid until the next run.
    bool cut_short = false;  // The log overflowed, or the run timed out.
    Seed* child = nullptr;   // The new entry's data, if the corpus kept the input.
  };

  std::function<Result(const Bytes&)> run;
  std::function<Result(const Bytes&)> trace;
  std::function<Result(const Bytes&, ProbeComparison)> probe;
  std::function<bool()> has_budget;
  std::function<Work()> cost;       // Of the campaign so far.
  std::function<bool(Goal)> admit;  // Whether a goal is worth an attempt.
};

// The defaults are the paper's (section V-B).
struct Parameters {
  std::uint64_t n_spawn = 10;
  std::uint64_t n_solve = 200;
};

// What improved/ may change. The defaults are the paper's.
struct Variations {
  ByteInterval unconstrained{};  // The values for a byte that has no constraint.
  std::function<bool(Goal)> wanted = [](Goal) { return true; };
  std::function<SearchResult(const Problem&)> search = grey::search;
  std::function<bool()> may_go_on = [] { return true; };  // Asked after each condition.
  std::size_t max_size = 0;    // Search may lengthen the seed up to this.
  bool short_probes = false;   // Search's runs end at the comparison.
  bool revisits_byte = false;  // A new seed's cursors start at the changed byte, not beside it.
};

struct Counters {
  std::uint64_t bytes_spawned = 0;
  std::uint64_t bytes_without_effect = 0;
  std::uint64_t conditions = 0;
  std::uint64_t solved_linear = 0;
  std::uint64_t solved_string = 0;
  std::uint64_t solved_monotonic = 0;
  std::uint64_t unstable_seeds = 0;
  std::uint64_t overflowed_seeds = 0;
};

struct GreyConc {
  const Bytes& input;
  Seed& seed;
  const Runner& runner;
  TraceStore& traces;
  Random& random;
  Counters& counters;
  Parameters parameters{};
  Variations variations{};

  // `executions` starts with the seed's own, and gains those of Spawn. The new seeds go to the
  // corpus as they are run. Returns the seed's path constraint.
  PathConstraint run(Cursor cursor, std::vector<Spawned>& executions) const;

  // Traces the seed with each of these values in one byte.
  void spawn_values(std::vector<Spawned>& executions, std::size_t offset,
                    std::span<const std::uint8_t> values) const;

  // If a run has added an entry, gives it the path so far, and cursors at the changed byte.
  void adopt(Seed* child, const Bytes& changed, std::size_t offset,
             const PathConstraint& path) const;

  // Runs Search and its solutions, and returns the constraint that keeps the seed on its side.
  [[nodiscard]] PathConstraint penetrate(const Condition& condition, Cursor cursor,
                                         const PathConstraint& path) const;
};

}  // namespace braid::grey
