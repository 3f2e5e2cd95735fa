// Keeps the traces of the runs on one seed, without the comparisons that vary between runs of the
// same input. Those would look like effects of the input, and put the traces out of step.
#pragma once

#include <deque>
#include <unordered_set>
#include <vector>

#include <braid/stages/detail/grey/spawn.hpp>

namespace braid::grey {

[[nodiscard]] bool same_comparisons(Trace one, Trace other);

class TraceStore {
 public:
  // Returns a copy of the trace without its unstable sites. It is valid until it is released.
  Trace keep(Trace logged);

  // Releases all but the first `count` traces. Their memory is used again.
  void release_after(std::size_t count) { used_ = count; }

  // From two traces of one input, learns which sites to leave out of later ones.
  void mask_differences(Trace one, Trace other);

 private:
  std::deque<std::vector<Comparison>> traces_;
  std::size_t used_ = 0;
  std::unordered_set<CodeLocation> unstable_;
};

}  // namespace braid::grey
