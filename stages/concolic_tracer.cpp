#include <braid/stages/concolic_tracer.hpp>

#include <stdexcept>

#include <braid/base/text.hpp>

namespace braid {

void ConcolicTracer::declare(Declarations& declarations) {
  declarations.option({"--single-path", "", "Trace and solve one input, and stop"}, single_path_);
  declarations.add_part(Role::technique, "filter-buckets", buckets_);
  declarations.add_part(Role::technique, "follow-ups", follow_ups_);
  declarations.counter("entries", entries_);
  declarations.counter("traces", traces_);
  declarations.counter("cut_short", cut_short_);
  declarations.counter("queries", queries_);
  declarations.counter("operations", operations_);
  declarations.counter("concretised", concretised_);
}

Work ConcolicTracer::cost_of(const trace::Pools& trace, Work run) {
  constexpr Work slowdown = 6;  // Of code that meets no symbolic data.
  constexpr Work per_record = 3;
  constexpr Work per_query = 20;
  return slowdown * cost_of_runs(1, run) + per_record * count_records(trace) +
         per_query * count_queries(trace);
}

void ConcolicTracer::Admission::catch_up(const trace::Pools& pools) {
  constexpr Backoff backoff{name, 3};
  trace.pools = &pools;
  const std::uint32_t end = count_queries(pools);
  for (auto index = static_cast<std::uint32_t>(trace.admitted.size()); index < end; ++index) {
    const TracedQuery query = read_query(pools, index);
    if (as_published) {
      trace.admitted.push_back(filter.admit_as_published(query, position));
      continue;
    }
    // The filter admits a branch once, but what could not be solved on one path may be on another.
    const bool again = query.kind == trace::QueryKind::branch && frontier.is_open(query.site) &&
                       open_sites.insert(query.site).second &&
                       frontier.admit({query.site}, backoff, random);
    trace.admitted.push_back(filter.admit(query, position) || again);
  }
}

void ConcolicTracer::count(const TraceObserver& traced) {
  const trace::Pools& pools = traced.pools();
  last_ending_ = traced.ending();
  const bool complete = last_ending_.outcome == Outcome::exit;
  traced_any_ = true;
  any_useful_ =
      any_useful_ || count_queries(pools) > 0 || (complete && pools.counts.input_bytes > 0);
  ++traces_;
  cut_short_ += complete ? 0 : 1;
  queries_ += count_queries(pools);
  operations_ += pools.counts.operations;
  for (const auto& [cause, times] : read_concretised(pools)) concretised_ += times;
}

void ConcolicTracer::fail() const {
  if (last_ending_.outcome == Outcome::exit) {
    throw std::runtime_error(
        "the tracer never saw the target read its input; it does not follow data through a pipe, "
        "or into a program for another CPU, so name the program that reads the input");
  }
  if (last_ending_.outcome == Outcome::crash) {
    throw std::runtime_error("every trace died of " + signal_name(last_ending_.code) +
                             " before its first query, though the input runs well untraced; "
                             "`braid trace` repeats it");
  }
  if (last_ending_.outcome == Outcome::stopped) {
    throw std::runtime_error(
        "every trace filled the pool of expressions before its first query; try smaller seeds, "
        "with back-off enabled");
  }
  throw std::runtime_error("every trace ran out of time before its first query; raise --timeout");
}

}  // namespace braid
