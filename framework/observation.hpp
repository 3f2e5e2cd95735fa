// One finished run, as a feedback or a stage sees it. Valid until the next run.
#pragma once

#include <concepts>
#include <cstdlib>
#include <tuple>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/parts.hpp>

namespace braid {

namespace detail {

template <class Data, class SharedData>
Data& declared_shared(SharedData& all) {
  constexpr bool is_declared = boost::mp11::mp_contains<SharedData, Data>::value;
  static_assert(is_declared, "Declare this type in the part: using Shared = Types<...>;");
  if constexpr (is_declared) {
    return std::get<Data>(all);
  } else {
    std::abort();  // So that the assertion is the only error.
  }
}

}  // namespace detail

template <class T>
concept CoverageObserver = requires(const T& observer) {
  { observer.coverage() } -> std::same_as<Coverage>;
};

template <class ObserverParts, class SharedData = std::tuple<>>
struct Observation : Execution {
  ObserverParts& observers;
  ByteView input{};     // As the target got it.
  Coverage features{};  // Of the domains other than edges (features.hpp).
  SharedData* shared_data = nullptr;

  // The coverage from the executor's coverage observer, whatever its type. Empty if it has none.
  [[nodiscard]] Coverage coverage() const {
    Coverage found;
    observers.for_each([&]<class Observer>(Slot<Observer>& slot) {
      if constexpr (CoverageObserver<Observer>) found = slot.part.coverage();
    });
    return found;
  }

  // Equal for runs with the same edges, buckets and other features.
  [[nodiscard]] std::uint64_t path() const {
    const std::uint64_t of_edges = path_hash(coverage());
    return features.empty() ? of_edges : mix(of_edges, path_hash(features));
  }
};

// The observer of this type. List it in the calling part's `Observers`.
template <class Observer, class ObserverParts, class SharedData>
[[nodiscard]] Observer& observer(const Observation<ObserverParts, SharedData>& run) {
  static_assert(ObserverParts::template has<Observer>,
                "A part reads an observer that the executor lacks. Add it to the executor's "
                "arguments, as in QemuExecutor{EdgeObserver{}, CmpObserver{}}.");
  if constexpr (ObserverParts::template has<Observer>) {
    return run.observers.template get<Observer>();
  } else {
    std::abort();  // So that the assertion is the only error.
  }
}

// The campaign's one value of this type. List it in the calling part's `Shared`.
template <class Data, class ObserverParts, class SharedData>
[[nodiscard]] Data& shared(const Observation<ObserverParts, SharedData>& run) {
  return detail::declared_shared<Data>(*run.shared_data);
}

}  // namespace braid
