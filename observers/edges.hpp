// The edges that a run took, each with the bucket of its hit count.
#pragma once

#include <string_view>

#include <braid/base/records/coverage.hpp>
#include <braid/framework/status.hpp>

namespace braid {

struct EdgeObserver : StableCoverage {
  static constexpr std::string_view name = "edges";

  void report(Status& status) const { status.unstable_edges = unstable_count(); }
};

}  // namespace braid
