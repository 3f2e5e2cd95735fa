// Ends a run that uses more memory than its limit.
//
// What counts is the guest's anonymous pages that the run has touched, in all its processes. It
// takes milliseconds to count them, so the meter first asks the kernel for its count of page
// faults, which says how much they can have grown.
#pragma once

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

// Callers hold the MemoryLock.
class MemoryMeter {
 public:
  MemoryMeter(protocol::Channel& channel, const protocol::Config& config);

  // What the guest uses now belongs to no run.
  void take_snapshot();
  void forget_snapshot() { at_snapshot_ = residue_ = 0; }

  // In a new worker, which has the run to itself.
  void start_worker();

  // In a process that shares its run with others, or is about to. A new one has just been forked or
  // executed.
  void share_run() { shared_run_ = true; }
  void start_process(bool is_main);

  // The most that a restored worker can still be holding of its earlier runs.
  void set_residue(std::uint64_t bytes) { residue_ = bytes; }

  // Whether a run is worth looking at if this process has mapped so much.
  [[nodiscard]] bool could_exceed(std::uint64_t mapped) const {
    return running_ && limit_ != 0 && (shared_run_ || mapped > limit_);
  }

  // Does not return if the run is beyond its limit. `huge` is HugePages::granted.
  void check(std::uint64_t huge);

 private:
  // Each can only rise.
  struct Signs {
    std::uint64_t faulted = 0;
    std::uint64_t peak = 0;
  };

  [[nodiscard]] static Signs read_signs();
  [[nodiscard]] std::uint64_t count_own() const;
  [[nodiscard]] std::uint64_t count_others() const;
  void publish() const;

  protocol::Channel& channel_;
  const protocol::Config& config_;
  std::uint64_t limit_;
  std::uint64_t at_snapshot_ = 0;
  std::uint64_t residue_ = 0;
  bool running_ = false;
  bool shared_run_ = false;
  bool is_main_ = true;

  // At the last count.
  std::uint64_t used_ = 0;
  std::uint64_t huge_ = 0;
  Signs signs_;
};

}  // namespace braid::runtime
