#include <braid/stages/detail/grey/improved/scouts.hpp>

#include <algorithm>
#include <ranges>

#include <braid/stages/detail/grey/identify.hpp>

namespace braid::grey {
namespace {

// Testing fewer bytes than this at once saves no runs.
constexpr std::size_t smallest_skip = 2;

// Bytes without effect come in runs, so this tests ever longer ranges with one execution each.
void skip_inert_bytes(const GreyConc& grey_conc, Direction direction, Trace own) {
  Cursors& cursors = grey_conc.seed.cursors;
  bool growing = true;
  for (std::size_t count = 2 * smallest_skip;; count = growing ? count * 2 : count / 2) {
    count = std::min(count, cursors.ahead(direction, grey_conc.input.size()));
    if (count < smallest_skip) return;
    Bytes changed = grey_conc.input;
    for (std::uint8_t& byte : std::span(changed).subspan(cursors.peek(direction, count), count)) {
      byte ^= static_cast<std::uint8_t>(grey_conc.random.between(1, 0xff));
    }
    grey_conc.traces.release_after(1);
    if (same_comparisons(own, grey_conc.traces.keep(grey_conc.runner.trace(changed).trace))) {
      cursors.advance(direction, count);
      grey_conc.counters.bytes_without_effect += count;
    } else {
      growing = false;
    }
  }
}

}  // namespace

std::vector<std::uint8_t> scouts(ByteInterval interval, std::uint8_t own) {
  const bool upwards = interval.high - own > own - interval.low;
  return {static_cast<std::uint8_t>(upwards ? own + 1 : own - 1),
          upwards ? interval.high : interval.low};
}

bool scout(const GreyConc& grey_conc, Cursor cursor, std::vector<Spawned>& executions) {
  const ByteInterval interval =
      grey_conc.seed.constraint.at(cursor.offset).value_or(ByteInterval{});
  if (interval.size() < fewest_samples) return false;
  const Spawned own = executions.front();
  grey_conc.spawn_values(executions, cursor.offset, scouts(interval, own.value));
  const auto differs = [&](const Spawned& other) {
    return !same_comparisons(own.trace, other.trace);
  };
  if (std::ranges::any_of(executions | std::views::drop(1), differs)) return true;
  ++grey_conc.counters.bytes_without_effect;
  skip_inert_bytes(grey_conc, cursor.direction, own.trace);
  return false;
}

}  // namespace braid::grey
