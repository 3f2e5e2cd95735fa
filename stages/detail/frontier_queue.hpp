// The priority queue from which one AtFrontier takes the entries to visit.
//
// Entries with fewer visits come first. Among equals, the priority is the number of open branches
// that an entry reaches, divided by its cost. A branch counts for less after each visit to it,
// but less so for the entry that has come nearest to taking it.
#pragma once

#include <cstdint>
#include <optional>
#include <queue>
#include <span>
#include <unordered_set>
#include <vector>

#include <braid/stages/frontier.hpp>

namespace braid::detail {

class FrontierQueue {
 public:
  // Removes and returns the next entry to visit, or nothing if none is waiting.
  [[nodiscard]] std::optional<EntryId> next(std::span<const EntryInfo> corpus, Frontier& frontier);

  // Whether the entry that `next` has just given has had a visit before.
  [[nodiscard]] bool is_revisit() const { return last_visits_ > 0; }

  // Asks for another visit to the entry that `next` has just given.
  void requeue(const EntryInfo& entry, Frontier& frontier);

  // The entries that wait for their first visit.
  [[nodiscard]] std::size_t unvisited() const { return unvisited_.size(); }

 private:
  void list(const EntryInfo& entry, Frontier& frontier);

  struct Visit {
    std::uint64_t visits;
    double priority;
    EntryId entry;

    // Whether this comes after the other.
    bool operator<(const Visit& other) const;
  };

  [[nodiscard]] double priority_of(const EntryInfo& entry, Frontier& frontier);

  std::priority_queue<Visit> waiting_;
  std::vector<std::uint32_t> visits_;  // How many visits have reached each branch.
  std::uint64_t last_visits_ = 0;
  EntryId first_unlisted_ = 0;
  std::size_t reopened_ = 0;       // How many of those entries have been listed.
  std::size_t surveyed_late_ = 0;  // Likewise.
  // Such an entry may be in the queue more than once. Only its best place counts.
  std::unordered_set<EntryId> unvisited_;
};

}  // namespace braid::detail
