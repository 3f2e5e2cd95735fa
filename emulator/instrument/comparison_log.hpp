// Writes the comparisons and calls that a run was asked to watch.
#pragma once

#include <braid/emulator/instrument/modules.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class ComparisonLog final : public Subsystem {
 public:
  // With `watches_all`, every comparison reaches the runtime, whether or not it is logged.
  ComparisonLog(protocol::Channel& channel, const Modules& modules, bool watches_all)
      : channel_(channel), modules_(modules), watches_all_(watches_all) {}

  // Returns true if this was the comparison that the run was to stop at.
  bool add(const Comparison& comparison);

  void add_call(Address return_address, Address first, Address second, std::uint64_t third);

 private:
  void start_run(Run& run) override { join_run(run.job); }
  void join_run(protocol::Job& job) override;
  void choose_sites();
  void stop_if_full();
  [[nodiscard]] bool is_left_out(CodeLocation site);

  protocol::Channel& channel_;
  const Modules& modules_;
  bool watches_all_;
  protocol::Job* job_ = nullptr;
  protocol::Watch watch_{};
  bool wants_comparisons_ = false;
  bool wants_calls_ = false;
  std::array<Address, 3> last_call_{};
  std::vector<std::uint8_t> late_records_;  // By a site's hash. Empty until the log is half full.
};

}  // namespace braid::runtime
