// What an executor is asked to observe of a run, and what it then has for its observers.
#pragma once

#include <chrono>
#include <span>

#include <braid/base/records/coverage.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/observers/edges.hpp>
#include <braid/observers/time.hpp>

namespace braid::detail {

struct ComparisonRequests {
  void add(LogComparisons request) { comparisons = request.limit; }
  void add(LogCalls request) { calls = request.limit; }
  void add(const WithHeapCheck& /*request*/) {}
  void add(ProbeComparison request) {
    comparisons = 1;
    probe = request;
  }

  std::uint32_t comparisons = 0;
  std::uint32_t calls = 0;
  ProbeComparison probe;
};

// One run's results, copied out of shared memory and checked. Valid until the next run is read.
struct RunRecord {
  Execution execution;
  Coverage coverage;
  std::chrono::nanoseconds elapsed{};
  std::span<const Comparison> comparisons{};
  std::span<const CallOperands> calls{};
  bool overflowed = false;
  std::uint32_t unlogged = 0;

  // Fills in whichever of the usual observers are there.
  template <class ObserverParts>
  Execution show_to(ObserverParts& observers) const {
    if constexpr (ObserverParts::template has<EdgeObserver>) {
      observers.template get<EdgeObserver>().record(coverage);
    }
    if constexpr (ObserverParts::template has<TimeObserver>) {
      observers.template get<TimeObserver>().record(elapsed);
    }
    if constexpr (ObserverParts::template has<CmpObserver>) {
      observers.template get<CmpObserver>().record(comparisons, calls, overflowed, unlogged);
    }
    return execution;
  }
};

}  // namespace braid::detail
