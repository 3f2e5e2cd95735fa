// The edges that a run took, each with the bucket of its hit count.
#pragma once

#include <string_view>
#include <vector>

#include <braid/base/records/coverage.hpp>
#include <braid/framework/status.hpp>

namespace braid {

class EdgeObserver {
 public:
  static constexpr std::string_view name = "edges";

  // Unstable edges are left out.
  [[nodiscard]] Coverage coverage() const { return coverage_; }

  // Compares the last run with an earlier one of the same input. The edges in which they differ are
  // unstable, and are hidden from now on. Returns the number of newly unstable edges.
  std::size_t mask_differences(Coverage earlier);

  // For executors. `hits` must stay valid until the next run.
  void record(Coverage hits);

  void report(Status& status) const { status.unstable_edges = unstable_.size(); }

 private:
  Coverage coverage_;
  std::vector<EdgeHit> stable_hits_;
  EdgeSet unstable_;
};

}  // namespace braid
