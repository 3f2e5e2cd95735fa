// Tells which of this node's entries the cluster has no use for.
//
// Many nodes make the same find, each with different bytes. An entry's new coverage is the edges
// and hit counts that no earlier entry of this node has. Once inputs from the cluster have shown
// all of that, the entry is redundant. Every edge is new in some entry, so none is lost this way.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/base/records/coverage.hpp>

namespace braid::detail::cluster {

using NewCoverage = std::vector<EdgeHit>;

class RedundancyFilter {
 public:
  // Returns the new coverage of one of this node's entries. Call it for each of them in order.
  [[nodiscard]] NewCoverage note_own(Coverage entry);

  void note_received(Coverage input);

  // An entry with no new coverage was kept for another reason, so it is never redundant.
  [[nodiscard]] bool redundant(const NewCoverage& new_coverage) const;

 private:
  // The buckets of each edge.
  std::vector<std::uint8_t> own_;
  std::vector<std::uint8_t> received_;
};

}  // namespace braid::detail::cluster
