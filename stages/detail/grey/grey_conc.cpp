#include <braid/stages/detail/grey/grey_conc.hpp>

#include <algorithm>
#include <unordered_map>

#include <braid/stages/detail/grey/identify.hpp>
#include <braid/stages/detail/grey/spawn.hpp>
#include <braid/stages/grey/select.hpp>

namespace braid::grey {
namespace {

const Comparison* find_comparison(Trace trace, ProbeComparison watched) {
  for (const Comparison& comparison : trace) {
    if (comparison.site == watched.site && watched.occurrence-- == 0) return &comparison;
  }
  return nullptr;
}

}  // namespace

PathConstraint GreyConc::run(Cursor cursor, std::vector<Spawned>& executions) const {
  ++counters.bytes_spawned;
  PathConstraint path = seed.constraint;
  const ByteInterval interval = path.at(cursor.offset).value_or(variations.unconstrained);
  spawn_values(executions, cursor.offset, spread(interval, parameters.n_spawn));
  std::vector<Condition> conditions = identify(executions, fewest_samples, variations.wanted);
  for (const Condition& condition : select(std::move(conditions), parameters.n_solve, random)) {
    path.conjoin(penetrate(condition, cursor, path));
    if (!variations.may_go_on()) break;
  }
  return path;
}

void GreyConc::spawn_values(std::vector<Spawned>& executions, std::size_t offset,
                            std::span<const std::uint8_t> values) const {
  spawn(executions, input, offset, values, [&](const Bytes& changed) {
    const Runner::Result result = runner.trace(changed);
    adopt(result.child, changed, offset, seed.constraint);
    return traces.keep(result.trace);
  });
}

void GreyConc::adopt(Seed* child, const Bytes& changed, std::size_t offset,
                     const PathConstraint& path) const {
  if (child == nullptr) return;
  *child = {changed.size(), path,
            variations.revisits_byte ? Cursors(offset) : Cursors::around(offset)};
  child->constraint.relax_for(changed);
}

PathConstraint GreyConc::penetrate(const Condition& condition, Cursor cursor,
                                   const PathConstraint& path) const {
  const auto occurrence = static_cast<std::uint32_t>(
      std::ranges::count(condition.earlier, condition.site, &Comparison::site));
  std::unordered_map<std::uint64_t, Seed*> children;  // Of whole runs, by the input's hash.
  const auto probe = [&](const Bytes& changed, std::uint32_t repetition) {
    ProbeComparison watched{condition.site, occurrence + repetition};
    Runner::Result result;
    if (variations.short_probes) {
      result = runner.probe(changed, watched);
      watched.occurrence = 0;  // Nothing else is logged.
    } else {
      result = runner.trace(changed);
      children.emplace(content_hash(changed), result.child);
    }
    adopt(result.child, changed, cursor.offset, path);
    const Comparison* seen = find_comparison(result.trace, watched);
    return seen != nullptr ? std::optional(condition.operand_of(*seen)) : std::nullopt;
  };
  const SearchResult found =
      variations.search({condition, input, cursor, variations.max_size, probe});
  ++counters.conditions;
  counters.solved_linear += found.method == Method::linear ? 1 : 0;
  counters.solved_string += found.method == Method::string ? 1 : 0;
  counters.solved_monotonic += found.method == Method::monotonic ? 1 : 0;

  for (const Solution& solution : found.solutions) {
    const auto known = children.find(content_hash(solution.input));
    Seed* child = known != children.end() ? known->second : runner.run(solution.input).child;
    adopt(child, solution.input, solution.offset, path);
    if (child != nullptr) child->constraint.conjoin(solution.constraint);
  }
  return found.seed_constraint;
}

}  // namespace braid::grey
