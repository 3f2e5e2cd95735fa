// Wants a run that takes an edge, or reaches a bucket of hit counts, that no run kept through this
// feedback has. A crash or a time-out can end a run anywhere, so for those the hit counts are
// ignored, and a new kind of ending counts too.
#pragma once

#include <set>

#include <braid/base/records/coverage.hpp>
#include <braid/feedbacks/algebra.hpp>
#include <braid/observers/edges.hpp>

namespace braid {

class NewEdges : public Novelty {
 public:
  static constexpr std::string_view name = "new-edges";
  static constexpr std::string_view domain = EdgeObserver::name;
  using Observers = Types<EdgeObserver>;

  Interest judge(const auto& run) const {
    return is_new(run, run.coverage()) ? Interest::high : Interest::none;
  }

  void commit(const auto& run) { remember(run, run.coverage()); }

 private:
  [[nodiscard]] bool is_new(const Execution& run, Coverage coverage) const;
  void remember(const Execution& run, Coverage coverage);

  SeenBuckets seen_;
  // A run with a silent heap error goes on to its end, and its edges must not hide real crashes.
  SeenBuckets seen_when_silent_;
  std::set<Finding> seen_endings_;
};

}  // namespace braid
