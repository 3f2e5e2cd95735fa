#include <braid/stages/detail/dead_ends/dead_end_queue.hpp>

#include <algorithm>

namespace braid::detail {
namespace {

constexpr std::size_t capacity = 128;
// Some edges cannot be taken without the failure.
constexpr std::size_t most_visits = 32;

}  // namespace

double DeadEndQueue::Waiting::priority() const {
  return static_cast<double>(dead_end.edges.size()) /
         static_cast<double>(cost_of_runs(1, dead_end.work) * (visits + 1) * (visits + 1));
}

void DeadEndQueue::add(DeadEnd<Bytes> dead_end) {
  waiting_.push_back({std::move(dead_end)});
  if (waiting_.size() > capacity)
    waiting_.erase(std::ranges::min_element(waiting_, {}, &Waiting::priority));
}

const DeadEndQueue::Waiting* DeadEndQueue::next(const EdgeSet& known) {
  for (Waiting& each : waiting_)
    std::erase_if(each.dead_end.edges, [&](EdgeHit hit) { return known.contains(hit.edge); });
  std::erase_if(waiting_, [](const Waiting& each) {
    return each.dead_end.edges.empty() || each.visits == most_visits;
  });
  if (waiting_.empty()) return nullptr;
  Waiting& best = *std::ranges::max_element(waiting_, {}, &Waiting::priority);
  ++best.visits;
  return &best;
}

}  // namespace braid::detail
