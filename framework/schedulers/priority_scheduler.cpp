#include <braid/framework/schedulers/priority_scheduler.hpp>

#include <algorithm>

namespace braid {

void PriorityScheduler::add(const EntryInfo& entry, Coverage coverage) {
  minimised_.add(entry, coverage);
  queued_.resize(std::max<std::size_t>(queued_.size(), entry.id + 1));
  enqueue(entry.id);
}

Turn PriorityScheduler::next(std::span<const EntryInfo> corpus, Random& random) {
  std::deque<EntryId>& level = high_.empty() ? low_ : high_;
  if (turns_++ % 2 == 0 || level.empty()) return minimised_.next(corpus, random);
  const EntryId id = level.front();
  level.pop_front();
  queued_[id] = false;
  return {id, minimised_.budget_for(corpus[id])};
}

void PriorityScheduler::finish(Turn turn, bool more) {
  if (more) enqueue(turn.entry);
}

// A transient entry that replaces another takes over its place, so the queue is bounded too.
void PriorityScheduler::enqueue(EntryId id) {
  if (queued_[id]) return;
  queued_[id] = true;
  (minimised_.favoured().contains(id) ? high_ : low_).push_back(id);
}

}  // namespace braid
