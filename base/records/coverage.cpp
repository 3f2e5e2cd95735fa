#include <braid/base/records/coverage.hpp>

#include <algorithm>
#include <iterator>

#include <braid/base/bytes.hpp>

namespace braid {

std::uint64_t path_hash(Coverage coverage) {
  return content_hash(
      {reinterpret_cast<const std::uint8_t*>(coverage.data()), coverage.size_bytes()});
}

void EdgeSet::insert(std::uint32_t edge) {
  if (contains(edge)) return;
  if (edge >= members_.size()) members_.resize(edge + 1);
  members_[edge] = true;
  ++size_;
}

bool EdgeSet::contains_all(Coverage coverage) const {
  return std::ranges::all_of(coverage, [this](EdgeHit hit) { return contains(hit.edge); });
}

void EdgeSet::insert(Coverage coverage) {
  for (const EdgeHit hit : coverage) insert(hit.edge);
}

void SeenBuckets::insert(Coverage coverage) {
  for (const EdgeHit hit : coverage) {
    if (hit.edge >= buckets_.size()) buckets_.resize(hit.edge + 1U);
    buckets_[hit.edge] |= static_cast<std::uint8_t>(hit.bucket);
  }
}

bool SeenBuckets::has_buckets_of(Coverage coverage) const {
  if (!coverage.empty() && coverage.back().edge >= buckets_.size()) return false;
  // Nearly every run has nothing new, so an early exit would only cost a branch for each edge.
  std::uint32_t unseen = 0;
  for (const EdgeHit hit : coverage) unseen |= hit.bucket & ~std::uint32_t{buckets_[hit.edge]};
  return unseen == 0;
}

bool SeenBuckets::has_edges_of(Coverage coverage) const {
  return std::ranges::all_of(coverage, [this](EdgeHit hit) {
    return hit.edge < buckets_.size() && buckets_[hit.edge] != 0;
  });
}

void StableCoverage::record(Coverage hits) {
  coverage_ = hits;
  if (unstable_.empty()) return;
  stable_hits_.clear();
  std::ranges::copy_if(hits, std::back_inserter(stable_hits_),
                       [this](EdgeHit hit) { return !unstable_.contains(hit.edge); });
  coverage_ = stable_hits_;
}

std::size_t StableCoverage::mask_differences(Coverage earlier) {
  const auto order = [](EdgeHit hit) {
    return static_cast<std::uint32_t>(hit.edge) << 8 | hit.bucket;
  };
  std::vector<EdgeHit> differences;
  std::ranges::set_symmetric_difference(earlier, coverage_, std::back_inserter(differences), {},
                                        order, order);
  const std::size_t before = unstable_.size();
  unstable_.insert(differences);
  if (!differences.empty()) record(std::vector(coverage_.begin(), coverage_.end()));
  return unstable_.size() - before;
}

}  // namespace braid
