#include <braid/framework/schedulers/alternating_scheduler.hpp>

#include <algorithm>

namespace braid {

void AlternatingScheduler::finish(Turn turn, bool more) {
  if (is_from_queue_ && more) push(turn.entry);
}

// A transient entry that replaces another takes over its places, so the queue is bounded too.
void AlternatingScheduler::push_twice(EntryId id, bool has_new_node) {
  queued_.resize(std::max<std::size_t>(queued_.size(), id + 1));
  queued_[id].has_new_node = has_new_node;
  while (queued_[id].times < 2) push(id);
}

void AlternatingScheduler::push(EntryId id) {
  ++queued_[id].times;
  (queued_[id].has_new_node ? high_ : low_).push_back(id);
}

EntryId AlternatingScheduler::choose(std::size_t entries, ResourceSchedule& schedule) {
  using enum ResourceSchedule::Strategy;
  schedule.is_in_use = true;
  std::deque<EntryId>& level = high_.empty() ? low_ : high_;
  if (schedule.current() == concolic && level.empty()) schedule.switch_strategy();
  is_from_queue_ = schedule.current() == concolic;
  if (!is_from_queue_) return next_of_cover(entries);
  const EntryId id = level.front();
  level.pop_front();
  --queued_[id].times;
  return id;
}

EntryId AlternatingScheduler::next_of_cover(std::size_t entries) {
  if (cover_.stale()) cover_.minimise();
  while (true) {
    if (next_mutated_ >= entries) next_mutated_ = 0;
    const EntryId id = next_mutated_++;
    if (cover_.contains(id) || cover_.size() == 0) return id;
  }
}

}  // namespace braid
