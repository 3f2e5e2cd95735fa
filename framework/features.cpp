#include <braid/framework/features.hpp>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/base/text.hpp>

namespace braid {
namespace {

constexpr std::uint32_t index_mask = (1 << 24) - 1;  // As in EdgeHit.

void check_room(std::uint32_t start, std::uint32_t size) {
  if (size > 0 && std::uint64_t{start} + size <= index_mask + 1) return;
  throw UsageError(
      "the edges and the domains of features need over 16 million places; name fewer in "
      "--coverage, or lower their domain_size");
}

}  // namespace

void FeatureSpace::make_room_for(std::uint64_t edges) {
  first_ = std::max(first_, static_cast<std::uint32_t>(std::bit_ceil(edges + 1)));
}

void FeatureSpace::add_numbered(std::uint32_t start, std::uint32_t size, Coverage features) {
  check_room(start, size);
  const auto index = [](EdgeHit hit) -> std::uint32_t { return hit.edge; };
  if (!std::ranges::is_sorted(features, {}, index) ||
      (!features.empty() && features.back().edge >= size)) {
    throw std::logic_error(
        "an observer's Coverage is out of order or beyond its domain_size; return plain numbers "
        "from features() instead");
  }
  for (const EdgeHit hit : features) hits_.push_back({(start + hit.edge) & index_mask, hit.bucket});
}

void FeatureSpace::add_hashed(std::uint32_t start, std::uint32_t size) {
  check_room(start, size);
  for (std::uint64_t& value : values_) value = start + Random(value).below(size);
  std::ranges::sort(values_);
  values_.erase(std::ranges::unique(values_).begin(), values_.end());
  for (const std::uint64_t index : values_) {
    hits_.push_back({static_cast<std::uint32_t>(index) & index_mask, 1});
  }
}

// A target that loads more code could have edges among the features. Those are left out.
Coverage FeatureSpace::join(Coverage edges) {
  joined_.assign(edges.begin(), std::ranges::partition_point(
                                    edges, [this](EdgeHit hit) { return is_edge(hit.edge); }));
  joined_.insert(joined_.end(), coverage().begin(), coverage().end());
  return joined_;
}

std::vector<std::string> domains_in_use(const std::vector<std::string>& chosen,
                                        const std::vector<std::string>& offered,
                                        const std::vector<std::string>& usual) {
  for (const std::string& name : chosen) {
    if (std::ranges::count(offered, name) > 0) continue;
    throw UsageError(fmt::format("--coverage: this fuzzer has no domain {}; choose among {}",
                                 quoted(name), fmt::join(offered, ", ")));
  }
  return chosen.empty() ? usual : chosen;
}

}  // namespace braid
