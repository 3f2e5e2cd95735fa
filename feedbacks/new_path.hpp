// Has a low interest in a run whose path, which is its edges and buckets taken together, is new.
// Such inputs are very many, so they become transient entries and never go to `queue/`.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/base/records/coverage.hpp>
#include <braid/feedbacks/algebra.hpp>
#include <braid/observers/edges.hpp>

namespace braid {

class NewPath : public Novelty {
 public:
  static constexpr std::string_view name = "new-path";
  using Observers = Types<EdgeObserver>;

  Interest judge(const auto& run) const {
    const std::uint64_t path = path_hash(run.coverage());
    return seen_[path % capacity] == tag_of(path) ? Interest::none : Interest::low;
  }

  void commit(const auto& run) {
    const std::uint64_t path = path_hash(run.coverage());
    seen_[path % capacity] = tag_of(path);
  }

 private:
  // Paths are kept in a table of fixed size, where a new one replaces any in its slot. So a very
  // old path may count as new again.
  static constexpr std::size_t capacity = 1 << 18;

  static std::uint32_t tag_of(std::uint64_t path) { return static_cast<std::uint32_t>(path >> 32); }

  std::vector<std::uint32_t> seen_ = std::vector<std::uint32_t>(capacity);
};

}  // namespace braid
