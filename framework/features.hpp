// Coverage is made of features, in domains. The edges are one domain, and any observer can supply
// another, which has the observer's name:
//
//   std::vector<std::uint64_t> features() const { return {depth, state}; }
//
// A feature is any number. It is hashed into the domain, which has 2^18 places unless the observer
// has a `static constexpr std::uint32_t domain_size`. An observer that numbers its own features
// returns a Coverage instead. With `bool is_default = false`, it is on only if --coverage names it.
//
// All domains share one range of indexes with the edges. So whatever works on a run's edges, such
// as a scheduler, works on all its features.
#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include <braid/base/records/coverage.hpp>
#include <braid/base/records/domain.hpp>

namespace braid {

template <class T>
concept FeatureObserver = requires(T& observer) {
  { observer.features() } -> std::ranges::input_range;
  requires std::integral<std::ranges::range_value_t<decltype(observer.features())>> ||
               std::convertible_to<decltype(observer.features()), Coverage>;
};

// Gathers one run's features from all domains but the edges.
class FeatureSpace : public StableCoverage {
 public:
  // The domains come after the edges, of which the executor has numbered so many by now.
  void make_room_for(std::uint64_t edges);

  [[nodiscard]] bool is_edge(std::uint32_t index) const { return index < first_; }

  // Collects the features of those observers that are on.
  void gather(auto& observers) {
    hits_.clear();
    std::uint32_t start = first_;
    observers.for_each([&](auto& slot) {
      using Observer = decltype(slot.part);
      if constexpr (FeatureObserver<Observer>) {
        if (!slot.enabled) return;
        std::uint32_t size = 1 << domain_bits;
        if constexpr (requires { Observer::domain_size; }) size = Observer::domain_size;
        add(start, size, slot.part.features());
        start += size;
      }
    });
    record(hits_);
  }

  // The edges, and then the last run's other features. It is valid until the next call.
  [[nodiscard]] Coverage with_edges(Coverage edges) {
    return coverage().empty() ? edges : join(edges);
  }

 private:
  void add(std::uint32_t start, std::uint32_t size, auto&& features) {
    if constexpr (std::convertible_to<decltype(features), Coverage>) {
      add_numbered(start, size, features);
    } else {
      values_.clear();
      for (const auto value : features) values_.push_back(static_cast<std::uint64_t>(value));
      add_hashed(start, size);
    }
  }

  void add_numbered(std::uint32_t start, std::uint32_t size, Coverage features);
  void add_hashed(std::uint32_t start, std::uint32_t size);
  [[nodiscard]] Coverage join(Coverage edges);

  std::uint32_t first_ = 1 << 20;
  std::vector<std::uint64_t> values_;
  std::vector<EdgeHit> hits_;
  std::vector<EdgeHit> joined_;
};

// Returns the domains that are on: those that are `chosen`, or else the `usual` ones. Throws
// UsageError if a chosen one is not among those that are `offered`.
[[nodiscard]] std::vector<std::string> domains_in_use(const std::vector<std::string>& chosen,
                                                      const std::vector<std::string>& offered,
                                                      const std::vector<std::string>& usual);

}  // namespace braid
