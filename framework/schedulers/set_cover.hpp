// Minimises the corpus: finds a few cheap entries that between them take every known edge.
//
// Each edge has a champion, the cheapest entry that takes it. Only champions are candidates, and
// only their edges are remembered, so memory is bounded by the target and not by the corpus.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <braid/base/records/coverage.hpp>
#include <braid/framework/entry.hpp>

namespace braid {

class SetCover {
 public:
  static constexpr EntryId nobody = std::numeric_limits<EntryId>::max();

  // Returns whether the entry takes an edge that no earlier one does; it is then a member at once.
  // Transient entries are passed over, because they may vanish.
  bool add(const EntryInfo& entry, Coverage coverage);

  // Chooses the members afresh, greedily: always the entry that takes the most edges still missing.
  void minimise();

  // Whether enough has changed to be worth the cost of `minimise`.
  [[nodiscard]] bool stale() const;

  [[nodiscard]] bool contains(EntryId id) const {
    return id < candidates_.size() && candidates_[id].member;
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  // The champion of each edge, or `nobody`.
  [[nodiscard]] std::span<const EntryId> champions() const { return champions_; }

 private:
  struct Candidate {
    std::vector<std::uint32_t> edges;  // Empty once it is no edge's champion.
    double cost = 0;
    std::uint32_t titles = 0;
    bool member = false;
  };

  std::vector<Candidate> candidates_;  // By entry.
  std::vector<EntryId> champions_;
  std::size_t size_ = 0;
  std::size_t new_champions_ = 0;
};

}  // namespace braid
