#include <braid/stages/detail/grey/trace_store.hpp>

#include <algorithm>
#include <unordered_map>

#include <braid/base/random.hpp>

namespace braid::grey {

bool same_comparisons(Trace one, Trace other) {
  return std::ranges::equal(one, other, [](const Comparison& a, const Comparison& b) {
    return a.site == b.site && a.left == b.left && a.right == b.right;
  });
}

Trace TraceStore::keep(Trace logged) {
  if (used_ == traces_.size()) traces_.emplace_back();
  std::vector<Comparison>& copy = traces_[used_++];
  copy.assign(logged.begin(), logged.end());
  if (!unstable_.empty()) {
    std::erase_if(copy, [this](const Comparison& each) { return unstable_.contains(each.site); });
  }
  return copy;
}

void TraceStore::mask_differences(Trace one, Trace other) {
  // A site's sum comes back to zero if it compared the same values in both.
  std::unordered_map<CodeLocation, std::uint64_t> sums;
  for (const Comparison& each : one) sums[each.site] += mix(each.left, each.right);
  for (const Comparison& each : other) sums[each.site] -= mix(each.left, each.right);
  for (const auto& [site, sum] : sums) {
    if (sum != 0) unstable_.insert(site);
  }
}

}  // namespace braid::grey
