// The order in which one technique visits the corpus.
//
// Every entry has its first visit before any has a second. Among those, the next is the one with
// the most open branches for its cost, where a branch counts for less each time that this technique
// has been there.
#pragma once

#include <cstdint>
#include <optional>
#include <queue>
#include <span>
#include <vector>

#include <braid/stages/frontier.hpp>

namespace braid::detail {

class FrontierQueue {
 public:
  // Nothing if no entry is waiting.
  [[nodiscard]] std::optional<EntryId> next(std::span<const EntryInfo> corpus, Frontier& frontier);

  // Whether the entry that `next` has just given has had a visit before.
  [[nodiscard]] bool is_revisit() const { return last_visits_ > 0; }

  // Asks for another visit to the entry that `next` has just given.
  void requeue(const EntryInfo& entry, Frontier& frontier);

 private:
  struct Visit {
    std::uint64_t visits;
    double priority;
    EntryId entry;

    // Whether this comes after the other.
    bool operator<(const Visit& other) const;
  };

  [[nodiscard]] double priority_of(const EntryInfo& entry, Frontier& frontier);

  std::priority_queue<Visit> waiting_;
  std::vector<std::uint32_t> visits_;  // By branch.
  EntryId first_unlisted_ = 0;
  std::size_t reopened_ = 0;  // How many of those entries have been listed.
  std::uint64_t last_visits_ = 0;
};

}  // namespace braid::detail
