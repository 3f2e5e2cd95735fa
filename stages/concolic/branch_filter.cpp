#include <braid/stages/concolic/branch_filter.hpp>

#include <unordered_map>

#include <braid/framework/coverage.hpp>
#include <braid/framework/random.hpp>
#include <braid/observers/trace_reader.hpp>

namespace braid::concolic {
namespace {

std::uint64_t mix(std::uint64_t a, std::uint64_t b) { return Random(Random(a).next() ^ b).next(); }

// Returns whether they were clear.
bool set_bits(std::uint8_t& byte, unsigned bits) {
  const bool were_clear = (byte & bits) == 0;
  byte = static_cast<std::uint8_t>(byte | bits);
  return were_clear;
}

}  // namespace

std::vector<bool> BranchFilter::admit(const trace::Pools& trace) {
  buckets_.resize(size);
  contexts_.resize(size);
  std::vector<bool> is_new(count_queries(trace));
  std::unordered_map<std::uint64_t, std::uint32_t> hits;
  std::uint64_t previous = 0;

  for (std::uint32_t index = 0; index < is_new.size(); ++index) {
    const TracedQuery query = read_query(trace, index);
    const auto visit = [&](std::uint64_t way, std::uint32_t count) {
      const std::uint64_t context = mix(way, query.context);
      const bool new_context = set_bits(contexts_[context % size], 1U << (context >> 61));
      return set_bits(buckets_[mix(way, previous) % size], hit_bucket(count)) || new_context;
    };

    if (query.kind != trace::QueryKind::branch) {
      // Its other values are sought all at once, so how often it is met does not matter.
      is_new[index] = visit(mix(query.site, 2), 1);
      continue;
    }
    const std::uint64_t taken = mix(query.site, query.value & 1);
    const std::uint64_t other = mix(query.site, ~query.value & 1);
    is_new[index] = visit(other, ++hits[mix(query.site, previous)]);
    visit(taken, hits[mix(query.site, previous)]);
    previous = taken;
  }
  return is_new;
}

}  // namespace braid::concolic
