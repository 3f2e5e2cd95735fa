#include <braid/stages/detail/itinerary.hpp>

#include <tuple>

namespace braid::detail {
namespace {

// An entry that is nowhere on the frontier still ranks by its cost.
constexpr double least_promise = 0.01;

}  // namespace

bool Itinerary::Stop::operator<(const Stop& other) const {
  return std::tie(other.visits, promise, other.entry) < std::tie(visits, other.promise, entry);
}

double Itinerary::promise_of(const EntryInfo& entry, Frontier& frontier) {
  double promise = least_promise;
  for (const Frontier::Branch branch : frontier.open_branches_of(entry.id)) {
    if (branch >= visits_.size()) visits_.resize(branch + 1U);
    const double visit = visits_[branch] + 1;
    promise += 1 / (visit * visit);
  }
  return promise / static_cast<double>(entry.cost());
}

std::optional<EntryId> Itinerary::next(std::span<const EntryInfo> corpus, Frontier& frontier) {
  // An entry is ranked once it has been surveyed, if any are.
  const std::size_t known = frontier.surveyed() > 0 ? frontier.surveyed() : corpus.size();
  for (; first_unlisted_ < known; ++first_unlisted_) {
    const EntryInfo& entry = corpus[first_unlisted_];
    if (!entry.transient()) stops_.push({0, promise_of(entry, frontier), entry.id});
  }
  for (const EntryId entry : frontier.reopened().subspan(reopened_)) {
    stops_.push({0, promise_of(corpus[entry], frontier), entry});
  }
  reopened_ = frontier.reopened().size();

  // Promise only falls, so the first stop that is still the first once it is up to date is right.
  while (!stops_.empty()) {
    Stop stop = stops_.top();
    stops_.pop();
    stop.promise = promise_of(corpus[stop.entry], frontier);
    if (!stops_.empty() && stop < stops_.top()) {
      stops_.push(stop);
      continue;
    }
    for (const Frontier::Branch branch : frontier.open_branches_of(stop.entry)) ++visits_[branch];
    last_visits_ = stop.visits;
    return stop.entry;
  }
  return std::nullopt;
}

void Itinerary::come_back(const EntryInfo& entry, Frontier& frontier) {
  stops_.push({last_visits_ + 1, promise_of(entry, frontier), entry.id});
}

}  // namespace braid::detail
