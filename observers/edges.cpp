#include <braid/observers/edges.hpp>

#include <algorithm>
#include <iterator>

namespace braid {

std::size_t EdgeObserver::mask_differences(Coverage earlier) {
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

void EdgeObserver::record(Coverage hits) {
  coverage_ = hits;
  if (unstable_.empty()) return;
  stable_hits_.clear();
  std::ranges::copy_if(hits, std::back_inserter(stable_hits_),
                       [this](EdgeHit hit) { return !unstable_.contains(hit.edge); });
  coverage_ = stable_hits_;
}

}  // namespace braid
