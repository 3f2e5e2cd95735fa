// GreyConc (Algorithm 1 of the Eclipser paper), and the loop that moves it over a seed's bytes. It
// runs the target only through a Runner, so it needs no templates.
#pragma once

#include <cstdint>
#include <functional>

#include <braid/base/random.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>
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
  std::function<bool(Goal)> admit;  // Whether a goal is worth an attempt.
};

class GreyConc {
 public:
  void declare(Declarations& declarations);
  void start(const Target& target);

  // Moves the seed's cursors on until the budget is spent. Returns whether any bytes are left.
  // New cursors start where the input differs from its parent, which may be empty.
  bool advance(const Bytes& input, ByteView parent, Seed& seed, const Runner& runner,
               Random& random);

 private:
  class Turn;

  std::uint64_t n_spawn_ = 10;
  std::uint64_t n_solve_ = 200;
  std::size_t max_size_ = 0;
  std::size_t argument_bytes_ = 0;
  std::size_t text_bytes_ = 0;  // Those before this offset are most likely ASCII.
  TraceStore traces_;

  struct Counters {
    std::uint64_t bytes_spawned = 0;
    std::uint64_t bytes_without_effect = 0;
    std::uint64_t conditions = 0;
    std::uint64_t solved_linear = 0;
    std::uint64_t solved_string = 0;
    std::uint64_t solved_monotonic = 0;
    std::uint64_t unstable_seeds = 0;
    std::uint64_t overflowed_seeds = 0;
  } counters_;
};

}  // namespace braid::grey
