#include <braid/cluster/detail/overlap.hpp>

#include <algorithm>

namespace braid::detail::cluster {
namespace {

bool has(const std::vector<std::uint8_t>& buckets, EdgeHit hit) {
  return hit.edge < buckets.size() && (buckets[hit.edge] & hit.bucket) != 0;
}

void add(std::vector<std::uint8_t>& buckets, Coverage coverage) {
  for (const EdgeHit hit : coverage) {
    if (hit.edge >= buckets.size()) buckets.resize(hit.edge + std::size_t{1});
    buckets[hit.edge] |= static_cast<std::uint8_t>(hit.bucket);
  }
}

}  // namespace

Claim Overlap::claim(Coverage entry) {
  Claim claim;
  std::ranges::copy_if(entry, std::back_inserter(claim),
                       [this](EdgeHit hit) { return !has(claimed_, hit); });
  add(claimed_, claim);
  return claim;
}

void Overlap::note_received(Coverage input) { add(received_, input); }

bool Overlap::redundant(const Claim& claim) const {
  return !claim.empty() &&
         std::ranges::all_of(claim, [this](EdgeHit hit) { return has(received_, hit); });
}

}  // namespace braid::detail::cluster
