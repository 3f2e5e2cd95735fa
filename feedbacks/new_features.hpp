// Wants a run with a feature that no run kept through this feedback has, in any domain but the
// edges (framework/features.hpp). It drops out of its expression if no such domain is on.
#pragma once

#include <algorithm>

#include <braid/base/records/coverage.hpp>
#include <braid/feedbacks/algebra.hpp>
#include <braid/framework/settings.hpp>

namespace braid {

class NewFeatures : public Novelty {
 public:
  static constexpr std::string_view name = "new-features";

  [[nodiscard]] static bool applies(const Settings& settings) {
    return std::ranges::count(settings.domains, "edges") < std::ssize(settings.domains);
  }

  Interest judge(const auto& run) const {
    return seen_.has_buckets_of(run.features) ? Interest::none : Interest::high;
  }

  void commit(const auto& run) { seen_.insert(run.features); }

 private:
  SeenBuckets seen_;
};

}  // namespace braid
