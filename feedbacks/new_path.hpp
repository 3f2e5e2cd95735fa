// Has a low interest in a run whose edges and buckets, taken together, have not been seen before.
// Such inputs are legion, so they go to the corpus's bounded tier and never to `queue/`.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/base/records/coverage.hpp>
#include <braid/feedbacks/algebra.hpp>
#include <braid/observers/edges.hpp>

namespace braid {

class NewPath : public FeedbackOperand {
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
  // A path pushes out the one in its place, so memory is fixed and a very old path is new again.
  static constexpr std::size_t capacity = 1 << 18;

  static std::uint32_t tag_of(std::uint64_t path) { return static_cast<std::uint32_t>(path >> 32); }

  std::vector<std::uint32_t> seen_ = std::vector<std::uint32_t>(capacity);
};

}  // namespace braid
