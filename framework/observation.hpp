// One finished run, as a feedback or a stage sees it. Valid until the next run.
#pragma once

#include <concepts>
#include <cstdlib>

#include <braid/base/records/coverage.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/parts.hpp>

namespace braid {

template <class T>
concept CoverageObserver = requires(const T& observer) {
  { observer.coverage() } -> std::same_as<Coverage>;
};

template <class ObserverParts>
struct Observation : Execution {
  ObserverParts& observers;

  // The coverage from the executor's coverage observer, whatever its type. Empty if it has none.
  [[nodiscard]] Coverage coverage() const {
    Coverage found;
    observers.for_each([&]<class Observer>(Slot<Observer>& slot) {
      if constexpr (CoverageObserver<Observer>) found = slot.part.coverage();
    });
    return found;
  }
};

// The observer of this type. List it in the calling part's `Observers`.
template <class Observer, class ObserverParts>
[[nodiscard]] Observer& observer(const Observation<ObserverParts>& run) {
  static_assert(ObserverParts::template has<Observer>,
                "A part reads an observer that the executor lacks. Add it to the executor's "
                "arguments, as in QemuExecutor{EdgeObserver{}, CmpObserver{}}.");
  if constexpr (ObserverParts::template has<Observer>) {
    return run.observers.template get<Observer>();
  } else {
    std::abort();  // So that the assertion is the only error.
  }
}

}  // namespace braid
