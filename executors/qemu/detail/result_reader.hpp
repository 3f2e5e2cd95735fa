// Copies a job's results out of shared memory, and checks them.
#pragma once

#include <braid/executors/detail/checked_records.hpp>
#include <braid/executors/qemu/detail/driver.hpp>
#include <braid/executors/qemu/detail/emulator.hpp>

namespace braid::detail {

[[nodiscard]] Execution execution_of(const protocol::Job& job, const Emulator::Request& request);

class ResultReader {
 public:
  [[nodiscard]] RunRecord read(const SharedChannel& channel, const protocol::Job& job,
                               const Emulator::Request& request);

  // Whether any run so far has used its input.
  [[nodiscard]] bool input_touched() const { return input_touched_; }

 private:
  CheckedRecords records_;
  bool input_touched_ = false;
};

}  // namespace braid::detail
