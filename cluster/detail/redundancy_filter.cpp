#include <braid/cluster/detail/redundancy_filter.hpp>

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

NewCoverage RedundancyFilter::note_own(Coverage entry) {
  NewCoverage new_coverage;
  std::ranges::copy_if(entry, std::back_inserter(new_coverage),
                       [this](EdgeHit hit) { return !has(own_, hit); });
  add(own_, new_coverage);
  return new_coverage;
}

void RedundancyFilter::note_received(Coverage input) { add(received_, input); }

bool RedundancyFilter::redundant(const NewCoverage& new_coverage) const {
  return !new_coverage.empty() &&
         std::ranges::all_of(new_coverage, [this](EdgeHit hit) { return has(received_, hit); });
}

}  // namespace braid::detail::cluster
