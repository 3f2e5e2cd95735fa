// The edges of one run, in the form that feedbacks and schedulers share. Features of other domains
// (framework/features.hpp) have the same form.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace braid {

// AFL's classes of hit counts, one bit each: 1, 2, 3, 4-7, 8-15, 16-31, 32-127, and more.
[[nodiscard]] constexpr std::uint8_t hit_bucket(std::uint32_t count) {
  if (count >= 128) return 128;
  if (count >= 32) return 64;
  if (count >= 4) return static_cast<std::uint8_t>(std::bit_floor(count) * 2);
  return static_cast<std::uint8_t>(count == 3 ? 4 : count);
}

// An edge's index is small and dense, but means something only within one executor: never store it.
struct EdgeHit {
  std::uint32_t edge : 24;
  std::uint32_t bucket : 8;

  friend bool operator==(EdgeHit, EdgeHit) = default;
};

// Each edge that a run took, once, in ascending order of index.
using Coverage = std::span<const EdgeHit>;

// Equal for runs that took the same edges with the same buckets.
[[nodiscard]] std::uint64_t path_hash(Coverage coverage);

// A set of edge indexes.
class EdgeSet {
 public:
  void insert(std::uint32_t edge);
  void insert(Coverage coverage);
  [[nodiscard]] bool contains(std::uint32_t edge) const {
    return edge < members_.size() && members_[edge];
  }
  [[nodiscard]] bool contains_all(Coverage coverage) const;
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

 private:
  std::vector<bool> members_;
  std::size_t size_ = 0;
};

// The buckets that some runs have reached on each edge.
class SeenBuckets {
 public:
  void insert(Coverage coverage);
  [[nodiscard]] bool contains(EdgeHit hit) const {
    return hit.edge < buckets_.size() && (buckets_[hit.edge] & hit.bucket) != 0;
  }
  [[nodiscard]] bool has_buckets_of(Coverage coverage) const;
  [[nodiscard]] bool has_edges_of(Coverage coverage) const;

 private:
  std::vector<std::uint8_t> buckets_;
};

// The last run's coverage, without the edges that are known to vary by themselves.
class StableCoverage {
 public:
  [[nodiscard]] Coverage coverage() const { return coverage_; }

  // `hits` must stay valid until the next run.
  void record(Coverage hits);

  // Compares the last run with an earlier one of the same input. The edges in which they differ are
  // unstable, and are hidden from now on. Returns the number of newly unstable edges.
  std::size_t mask_differences(Coverage earlier);

  [[nodiscard]] std::size_t unstable_count() const { return unstable_.size(); }

 private:
  Coverage coverage_;
  std::vector<EdgeHit> stable_hits_;
  EdgeSet unstable_;
};

}  // namespace braid
