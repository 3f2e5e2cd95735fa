// Eclipser's priority queue (section IV-A of the paper).
//
// An entry waits in the queue for as long as a stage asks for another turn on it. Those that
// brought a new edge always go before those that only took a new path, and one that the set cover
// no longer needs drops to the lower level. As in Algorithm 2, turns from the queue alternate with
// turns on the minimised corpus, which is where random mutation does best.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include <braid/framework/schedulers/power_scheduler.hpp>

namespace braid {

class PriorityScheduler {
 public:
  static constexpr std::string_view name = "priority";

  void add(const EntryInfo& entry, Coverage coverage);
  void observe(Coverage coverage) { minimised_.observe(coverage); }
  Turn next(std::span<const EntryInfo> corpus, Random& random);
  void finish(Turn turn, bool more);
  void report(Status& status) const { minimised_.report(status); }

 private:
  void enqueue(EntryId id);

  PowerScheduler minimised_;
  std::deque<EntryId> high_;
  std::deque<EntryId> low_;
  std::vector<bool> queued_;  // By entry.
  std::uint64_t turns_ = 0;
};

}  // namespace braid
