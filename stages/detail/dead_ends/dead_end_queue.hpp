// The dead ends that Bypass works on. The one with most unreached edges for its cost comes first,
// and counts for less after each visit.
#pragma once

#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/framework/dead_ends.hpp>

namespace braid::detail {

class DeadEndQueue {
 public:
  struct Waiting {
    DeadEnd<Bytes> dead_end;
    std::size_t visits = 0;

    [[nodiscard]] double priority() const;
  };

  void add(DeadEnd<Bytes> dead_end);

  // Counts a visit. The result is null if none is left, and is valid until the queue is next used.
  [[nodiscard]] const Waiting* next(const EdgeSet& known);

 private:
  std::vector<Waiting> waiting_;
};

}  // namespace braid::detail
