// Copies a job's results out of shared memory. The target may have written anything there, so
// whatever comes out is within bounds and in order, if not necessarily true.
#pragma once

#include <braid/executors/qemu/detail/driver.hpp>
#include <braid/executors/qemu/detail/emulator.hpp>

namespace braid::detail {

[[nodiscard]] Execution execution_of(const protocol::Job& job, const Emulator::Request& request);

class ResultReader {
 public:
  [[nodiscard]] RunRecord read(const SharedChannel& channel, const protocol::Job& job,
                               const Emulator::Request& request);

  // In any run so far.
  [[nodiscard]] bool child_faulted() const { return child_faulted_; }
  [[nodiscard]] bool input_touched() const { return input_touched_; }

 private:
  void read_hits(const SharedChannel& channel, const protocol::Job& job);
  void read_comparisons(const SharedChannel& channel, const protocol::Watch& watch);

  std::vector<EdgeHit> hits_;
  std::vector<Comparison> comparisons_;
  std::vector<CallOperands> calls_;
  bool input_touched_ = false;
  bool child_faulted_ = false;
};

}  // namespace braid::detail
