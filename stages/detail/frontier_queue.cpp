#include <braid/stages/detail/frontier_queue.hpp>

#include <tuple>

namespace braid::detail {
namespace {

// This is above zero so that entries without open branches are still ordered by their cost.
constexpr double least_priority = 0.01;

}  // namespace

bool FrontierQueue::Visit::operator<(const Visit& other) const {
  return std::tie(other.visits, priority, other.entry) < std::tie(visits, other.priority, entry);
}

double FrontierQueue::priority_of(const EntryInfo& entry, Frontier& frontier) {
  double priority = least_priority;
  for (const Frontier::Branch branch : frontier.open_branches_of(entry.id)) {
    if (branch >= visits_.size()) visits_.resize(branch + 1U);
    const double visit = visits_[branch] + 1;
    priority += 1 / (frontier.is_nearest(entry.id, branch) ? visit : visit * visit);
  }
  return priority / static_cast<double>(entry.cost());
}

void FrontierQueue::list(const EntryInfo& entry, Frontier& frontier) {
  waiting_.push({0, priority_of(entry, frontier), entry.id});
  unvisited_.insert(entry.id);
}

std::optional<EntryId> FrontierQueue::next(std::span<const EntryInfo> corpus, Frontier& frontier) {
  // If the fuzzer has a Survey stage, an entry joins the queue only once it has been surveyed.
  const std::size_t known = frontier.surveyed() > 0 ? frontier.surveyed() : corpus.size();
  for (; first_unlisted_ < known; ++first_unlisted_) {
    const EntryInfo& entry = corpus[first_unlisted_];
    if (!entry.transient()) list(entry, frontier);
  }
  for (const EntryId entry : frontier.reopened().subspan(reopened_)) {
    list(corpus[entry], frontier);
  }
  reopened_ = frontier.reopened().size();
  // These were given their places without their branches.
  for (const EntryId entry : frontier.surveyed_late().subspan(surveyed_late_)) {
    if (unvisited_.contains(entry)) list(corpus[entry], frontier);
  }
  surveyed_late_ = frontier.surveyed_late().size();

  // Priorities only fall, so they are updated lazily: an entry that stays on top is the best one.
  while (!waiting_.empty()) {
    Visit visit = waiting_.top();
    waiting_.pop();
    if (visit.visits == 0 && !unvisited_.contains(visit.entry)) continue;
    visit.priority = priority_of(corpus[visit.entry], frontier);
    if (!waiting_.empty() && visit < waiting_.top()) {
      waiting_.push(visit);
      continue;
    }
    for (const Frontier::Branch branch : frontier.open_branches_of(visit.entry)) ++visits_[branch];
    last_visits_ = visit.visits;
    if (!is_revisit()) unvisited_.erase(visit.entry);
    return visit.entry;
  }
  return std::nullopt;
}

void FrontierQueue::requeue(const EntryInfo& entry, Frontier& frontier) {
  waiting_.push({last_visits_ + 1, priority_of(entry, frontier), entry.id});
}

}  // namespace braid::detail
