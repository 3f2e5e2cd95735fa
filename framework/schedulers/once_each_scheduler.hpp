// For stages that do their work on an entry once, such as concolic execution. Entries that have had
// no turn go first, in QSYM's order: those with a new edge, then seeds, smaller before larger, and
// newer before older. When there is none, all take turns.
#pragma once

#include <queue>
#include <tuple>

#include <braid/framework/schedulers/queue_scheduler.hpp>

namespace braid {

class OnceEachScheduler {
 public:
  static constexpr std::string_view name = "once-each";

  void add(const EntryInfo& entry, Coverage coverage) {
    const bool new_edge = !edges_.contains_all(coverage);
    edges_.insert(coverage);
    if (entry.turns > 0) return;
    waiting_.emplace(new_edge, entry.depth == 0, -static_cast<std::int64_t>(entry.size), entry.id);
  }

  Turn next(std::span<const EntryInfo> corpus, Random& random) {
    if (waiting_.empty()) return in_turn_.next(corpus, random);
    const EntryId id = std::get<EntryId>(waiting_.top());
    waiting_.pop();
    return {id, budget};
  }

 private:
  static constexpr std::uint64_t budget = 512;

  EdgeSet edges_;
  std::priority_queue<std::tuple<bool, bool, std::int64_t, EntryId>> waiting_;
  QueueScheduler in_turn_{budget};
};

}  // namespace braid
