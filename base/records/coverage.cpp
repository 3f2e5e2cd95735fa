#include <braid/base/records/coverage.hpp>

#include <algorithm>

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

}  // namespace braid
