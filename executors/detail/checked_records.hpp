// Copies a run's records out of shared memory. The target may have written anything there, so
// whatever comes out is within bounds and in order, if not necessarily true.
#pragma once

#include <span>
#include <vector>

#include <braid/base/records/comparison.hpp>
#include <braid/base/records/coverage.hpp>

namespace braid::detail {

// A bool that holds anything but 0 or 1 must not be read as one.
[[nodiscard]] inline bool checked(const bool& flag) {
  return *reinterpret_cast<const std::uint8_t*>(&flag) != 0;
}

// Each result is valid until the next of its kind.
class CheckedRecords {
 public:
  // Edges count from 1, and stay below `end_edge`.
  [[nodiscard]] Coverage hits(Coverage shared, std::uint32_t end_edge);
  [[nodiscard]] std::span<const Comparison> comparisons(std::span<const Comparison> shared);
  [[nodiscard]] std::span<const CallOperands> calls(std::span<const CallOperands> shared);

 private:
  std::vector<EdgeHit> hits_;
  std::vector<Comparison> comparisons_;
  std::vector<CallOperands> calls_;
};

}  // namespace braid::detail
