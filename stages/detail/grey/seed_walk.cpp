#include <braid/stages/detail/grey/seed_walk.hpp>

#include <algorithm>
#include <utility>

#include <braid/stages/detail/change.hpp>
#include <braid/stages/detail/grey/identify.hpp>

namespace braid::grey {

void SeedWalk::declare(Declarations& declarations) {
  declarations.option({"--nspawn", "N", "Values tried in each byte"}, parameters_.n_spawn,
                      {fewest_samples, ByteInterval{}.size()});
  declarations.option({"--nsolve", "N", "Most conditions solved for each byte"},
                      parameters_.n_solve, {1});
  declarations.counter("bytes_spawned", counters_.bytes_spawned);
  declarations.counter("bytes_without_effect", counters_.bytes_without_effect);
  declarations.counter("conditions", counters_.conditions);
  declarations.counter("solved_linear", counters_.solved_linear);
  declarations.counter("solved_string", counters_.solved_string);
  declarations.counter("solved_monotonic", counters_.solved_monotonic);
  declarations.counter("unstable_seeds", counters_.unstable_seeds);
  declarations.counter("overflowed_seeds", counters_.overflowed_seeds);
  improvements_.declare(declarations);
}

void SeedWalk::start(const Target& target) {
  argument_bytes_ = target.argument_bytes();
  improvements_.start(target);
}

bool SeedWalk::advance(const Bytes& input, ByteView parent, Seed& seed, const Runner& runner,
                       Random& random) {
  // The zeros that pad a short input's arguments can be solved for like any other bytes.
  const std::size_t size = std::max(input.size(), argument_bytes_);
  if (seed.size != size) {
    const std::size_t start = detail::change_from(parent, input).begin;
    seed = {size, {}, Cursors(std::min(start, size - 1))};
  }
  if (seed.cursors.finished(size)) return false;
  Bytes padded = input;
  padded.resize(size);

  const Trace own = trace_seed(padded, seed, runner);
  do {
    traces_.release_after(1);
    improvements_.run({padded, seed, runner, traces_, random, counters_, parameters_},
                      seed.cursors.take(size), own);
  } while (!seed.cursors.finished(size) && runner.has_budget());
  return !seed.cursors.finished(size);
}

// The first time, it traces twice, to find the comparisons that vary by themselves.
Trace SeedWalk::trace_seed(const Bytes& input, Seed& seed, const Runner& runner) {
  traces_.release_after(0);
  const Runner::Result first = runner.trace(input);
  const Trace own = traces_.keep(first.trace);
  if (std::exchange(seed.visited, true)) return own;
  counters_.overflowed_seeds += first.cut_short ? 1 : 0;
  const Runner::Result second = runner.trace(input);
  const Trace again = traces_.keep(second.trace);
  if (same_comparisons(own, again)) return own;
  ++counters_.unstable_seeds;
  // Logs that end at different points would make stable sites look unstable, for good.
  if (first.cut_short || second.cut_short) return own;
  traces_.mask_differences(own, again);
  traces_.release_after(0);
  return traces_.keep(runner.trace(input).trace);
}

}  // namespace braid::grey
