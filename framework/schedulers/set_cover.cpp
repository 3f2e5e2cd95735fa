#include <braid/framework/schedulers/set_cover.hpp>

#include <algorithm>
#include <queue>

namespace braid {
namespace {

// Below this size, being smaller is no advantage: mutations need some room.
constexpr std::size_t roomy_size = 64;
// Minimising takes time in proportion to the cover, so it waits for one new champion for each this
// many members.
constexpr std::size_t members_per_change = 16;

// A mutation of a small input more often hits what matters, and a fast one gets more of them.
double fuzzing_cost(const EntryInfo& entry) {
  return static_cast<double>(cost_of_runs(1, entry.work)) *
         static_cast<double>(std::max(entry.size, roomy_size));
}

}  // namespace

bool SetCover::add(const EntryInfo& entry, Coverage coverage) {
  if (entry.transient() || coverage.empty()) return false;
  candidates_.resize(std::max<std::size_t>(candidates_.size(), entry.id + 1));
  champions_.resize(std::max<std::size_t>(champions_.size(), coverage.back().edge + 1U), nobody);

  Candidate& challenger = candidates_[entry.id];
  challenger.cost = fuzzing_cost(entry);
  for (const EdgeHit hit : coverage) {
    EntryId& champion = champions_[hit.edge];
    if (champion == nobody) {
      challenger.member = true;
    } else if (Candidate& holder = candidates_[champion]; holder.cost <= challenger.cost) {
      continue;
    } else if (--holder.titles == 0) {
      holder.edges = std::vector<std::uint32_t>();
    }
    champion = entry.id;
    ++challenger.titles;
  }
  if (challenger.titles == 0) return false;

  challenger.edges.reserve(coverage.size());
  for (const EdgeHit hit : coverage) challenger.edges.push_back(hit.edge);
  ++new_champions_;
  size_ += challenger.member ? 1 : 0;
  return challenger.member;
}

bool SetCover::stale() const { return new_champions_ > size_ / members_per_change; }

void SetCover::minimise() {
  // An entry's gain is the missing edges that it takes. It only shrinks, so it is counted again
  // only when the entry comes to the top.
  std::priority_queue<std::pair<std::size_t, EntryId>> by_gain;
  for (EntryId id = 0; id < candidates_.size(); ++id) {
    candidates_[id].member = false;
    if (candidates_[id].titles > 0) by_gain.emplace(candidates_[id].edges.size(), id);
  }
  size_ = new_champions_ = 0;

  std::vector<std::uint8_t> missing(champions_.size(), 1);
  while (!by_gain.empty()) {
    const EntryId id = by_gain.top().second;
    by_gain.pop();
    Candidate& candidate = candidates_[id];
    std::size_t gain = 0;
    for (const std::uint32_t edge : candidate.edges) gain += missing[edge];
    if (gain == 0) continue;
    if (!by_gain.empty() && gain < by_gain.top().first) {
      by_gain.emplace(gain, id);
      continue;
    }
    for (const std::uint32_t edge : candidate.edges) missing[edge] = 0;
    candidate.member = true;
    ++size_;
  }
}

}  // namespace braid
