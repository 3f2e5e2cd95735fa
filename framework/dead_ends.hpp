// A dead end is an input whose run took edges that no entry takes, and then crashed, timed out or
// exhausted its memory. It cannot become an entry, so that code would stay unexplored.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include <braid/base/records/coverage.hpp>
#include <braid/framework/entry.hpp>

namespace braid {

template <class Input>
struct DeadEnd {
  Input input;
  EntryId parent = 0;
  Work work = 0;
  std::vector<EdgeHit> edges;  // Those that no entry took at the time.
};

// The latest dead ends that no stage has taken yet.
template <class Input>
class DeadEnds {
 public:
  // Whether the run has an edge that neither an entry nor an earlier dead end has.
  [[nodiscard]] bool is_new(Coverage run, const EdgeSet& known) const {
    return std::ranges::any_of(
        run, [&](EdgeHit hit) { return !known.contains(hit.edge) && !seen_.contains(hit.edge); });
  }

  void add(DeadEnd<Input> dead_end, const EdgeSet& known) {
    std::erase_if(dead_end.edges, [&](EdgeHit hit) { return known.contains(hit.edge); });
    seen_.insert(dead_end.edges);
    if (waiting_.size() == capacity) waiting_.pop_front();
    waiting_.push_back(std::move(dead_end));
  }

  [[nodiscard]] std::deque<DeadEnd<Input>> take() { return std::exchange(waiting_, {}); }

 private:
  static constexpr std::size_t capacity = 64;

  EdgeSet seen_;
  std::deque<DeadEnd<Input>> waiting_;
};

}  // namespace braid
