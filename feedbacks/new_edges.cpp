#include <braid/feedbacks/new_edges.hpp>

#include <algorithm>

namespace braid {
namespace {

// How the run ended, without its crash group, which is NewCrashGroup's concern.
Finding ending_of(const Execution& run) {
  Finding ending = run.finding();
  ending.group = 0;
  return ending;
}

}  // namespace

bool NewEdges::is_new(const Execution& run, Coverage coverage) const {
  if (!coverage.empty() && coverage.back().edge >= seen_buckets_.size()) return true;
  if (run.outcome != Outcome::exit) {
    return !seen_endings_.contains(ending_of(run)) ||
           std::ranges::any_of(coverage, [&](EdgeHit hit) { return seen_buckets_[hit.edge] == 0; });
  }
  // Nearly every run has nothing new, so an early exit would only cost a branch for each edge.
  std::uint32_t unseen = 0;
  for (const EdgeHit hit : coverage) unseen |= hit.bucket & ~std::uint32_t{seen_buckets_[hit.edge]};
  return unseen != 0;
}

void NewEdges::remember(const Execution& run, Coverage coverage) {
  if (run.outcome != Outcome::exit) seen_endings_.insert(ending_of(run));
  for (const EdgeHit hit : coverage) {
    if (hit.edge >= seen_buckets_.size()) seen_buckets_.resize(hit.edge + 1U);
    seen_buckets_[hit.edge] |= static_cast<std::uint8_t>(hit.bucket);
  }
}

}  // namespace braid
