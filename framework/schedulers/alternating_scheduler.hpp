// Algorithm 2 of the Eclipser paper, together with the stage Alternate (stages/alternate.hpp).
//
// Grey-box concolic testing takes its seeds from a priority queue: first those that brought a new
// node, then those that only took a new path. A seed is pushed twice, once for each of its cursors,
// and comes back after each byte. Random mutation goes through a greedy set cover of the corpus.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <braid/framework/campaign_view.hpp>
#include <braid/framework/parts.hpp>
#include <braid/framework/schedulers/resource_schedule.hpp>
#include <braid/framework/schedulers/set_cover.hpp>
#include <braid/framework/status.hpp>

namespace braid {

class AlternatingScheduler {
 public:
  static constexpr std::string_view name = "alternating";
  using Shared = Types<ResourceSchedule>;

  // The paper does not say how many mutants of one seed are run in a row.
  static constexpr std::uint64_t mutants_per_turn = 100;

  void add(const EntryInfo& entry, Coverage coverage, auto& context) {
    bool has_new_node = false;
    for (const EdgeHit hit : entry.new_edges > 0 ? coverage : Coverage{}) {
      if (const auto edge = context.edge(hit.edge)) has_new_node |= nodes_.insert(edge->to).second;
    }
    cover_.add(entry, coverage);
    push_twice(entry.id, has_new_node);
  }

  Turn next(std::span<const EntryInfo> corpus, Random& /*random*/, auto& context) {
    return {choose(corpus.size(), shared<ResourceSchedule>(context)), mutants_per_turn};
  }

  void finish(Turn turn, bool more);
  void report(Status& status) const { status.favoured = cover_.size(); }

 private:
  struct Queued {
    bool has_new_node = false;
    std::uint8_t times = 0;
  };

  void push_twice(EntryId id, bool has_new_node);
  void push(EntryId id);
  EntryId choose(std::size_t entries, ResourceSchedule& schedule);
  EntryId next_of_cover(std::size_t entries);

  std::unordered_set<CodeLocation> nodes_;
  std::deque<EntryId> high_;
  std::deque<EntryId> low_;
  std::vector<Queued> queued_;  // By entry.
  bool is_from_queue_ = false;  // The current turn.
  SetCover cover_;
  EntryId next_mutated_ = 0;
};

}  // namespace braid
