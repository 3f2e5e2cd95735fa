#include <braid/stages/concolic/branch_filter.hpp>

#include <braid/base/random.hpp>
#include <braid/base/records/coverage.hpp>

namespace braid::concolic {
namespace {

std::uint64_t mix(std::uint64_t a, std::uint64_t b) { return Random(Random(a).next() ^ b).next(); }

// Sets `bits` in `byte`, and returns whether all of them were clear before.
bool set_bits(std::uint8_t& byte, unsigned bits) {
  const bool were_clear = (byte & bits) == 0;
  byte = static_cast<std::uint8_t>(byte | bits);
  return were_clear;
}

}  // namespace

// The earlier branches count as a set. As a sequence they would make every round of a loop new,
// which is what the paper has the filter for.
bool BranchFilter::admit_as_published(const TracedQuery& query, Position& position) {
  contexts_.resize(size);
  const std::uint64_t here = mix(query.site, query.context);
  const std::uint64_t hash = mix(here, position.met_digest);
  if (query.kind == trace::QueryKind::branch && position.met.insert(here).second) {
    position.met_digest += here;
  }
  return set_bits(contexts_[hash % size], 1U << (hash >> 61));
}

bool BranchFilter::admit(const TracedQuery& query, Position& position) {
  buckets_.resize(size);
  contexts_.resize(size);
  const auto visit = [&](std::uint64_t way, std::uint32_t count) {
    const std::uint64_t context = mix(way, query.context);
    const bool new_context = set_bits(contexts_[context % size], 1U << (context >> 61));
    return set_bits(buckets_[mix(way, position.previous) % size], hit_bucket(count)) || new_context;
  };

  // One query seeks all the other values of an address, so its hit count does not matter.
  if (query.kind != trace::QueryKind::branch) return visit(mix(query.site, 2), 1);

  const std::uint64_t taken = mix(query.site, query.value & 1);
  const std::uint64_t other = mix(query.site, ~query.value & 1);
  const std::uint32_t hits = ++position.hits[mix(query.site, position.previous)];
  const bool is_new = visit(other, hits);
  visit(taken, hits);
  position.previous = taken;
  return is_new;
}

std::vector<bool> BranchFilter::admit(const trace::Pools& trace) {
  std::vector<bool> is_new(count_queries(trace));
  Position position;
  for (std::uint32_t index = 0; index < is_new.size(); ++index) {
    is_new[index] = admit(read_query(trace, index), position);
  }
  return is_new;
}

}  // namespace braid::concolic
