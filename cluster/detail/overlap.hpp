// Tells which of this node's entries the cluster has no use for.
//
// Many nodes make the same find, each with different bytes. An entry's *claim* is the edges and hit
// counts that no earlier entry here has. Once inputs from the cluster have shown all of its claim,
// it adds nothing there. Every edge is in some entry's claim, so none is lost this way.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/base/records/coverage.hpp>

namespace braid::detail::cluster {

using Claim = std::vector<EdgeHit>;

class Overlap {
 public:
  // To be called for the entries in their order.
  [[nodiscard]] Claim claim(Coverage entry);

  void note_received(Coverage input);

  // An entry with no claim was kept for something other than coverage, so it is never redundant.
  [[nodiscard]] bool redundant(const Claim& claim) const;

 private:
  // The buckets of each edge.
  std::vector<std::uint8_t> claimed_;
  std::vector<std::uint8_t> received_;
};

}  // namespace braid::detail::cluster
