// Containment for a native program, whose system calls no emulator sees. The program works in a
// stand-in for its directory, and its quota is checked by polling. The few calls that the kernel
// cannot judge alone wait for a thread of the fuzzer's.
#pragma once

#include <chrono>

#include <braid/base/folder_snapshot.hpp>
#include <braid/emulator/protocol/quota.hpp>
#include <braid/executors/containment/call_broker.hpp>
#include <braid/executors/containment/child_watch.hpp>
#include <braid/executors/containment/file_calls.hpp>
#include <braid/executors/containment/refusals.hpp>
#include <braid/executors/containment/sandbox.hpp>
#include <braid/executors/target/native_process.hpp>

namespace braid::executor_support {

// What the first process is. A fork server's children are runs, so they are not watched as children
// of a run.
enum class Starts : bool { program, fork_server };

class NativeContainment {
 public:
  // Adds containment to the plan, and has to outlive its processes. The input file must already
  // exist. Throws UsageError.
  NativeContainment(const Session& session, const Scratch& scratch, NativePlan& plan,
                    Starts starts = Starts::program, Namespace space = Namespace::shared);
  NativeContainment(const NativeContainment&) = delete;
  NativeContainment& operator=(const NativeContainment&) = delete;

  // Returns the scratch directory to its first state, for a new start of the program.
  void reset();

  // Saves and restores its state at the moment when the program is ready for its first input.
  void take_snapshot();
  void restore();

  // Returns the quota that the program has exceeded, if any. The caller should then end all its
  // processes. Most calls return at once. The first excess or refusal of each kind is announced.
  [[nodiscard]] std::optional<protocol::Refusal> over_quota(const NativeProcess& program);

  // Lifts the limit on a file's size for the program's next children, or sets it again.
  void limit_file_size(const NativeProcess& program, bool limited) const;

  // The signal of the first fault or abort in a child since the last call, or 0.
  [[nodiscard]] int take_child_crash() { return children_.take_crash(); }
  // Call this before a run in a new process.
  void forget_children() { children_.forget(); }

  // Looks for signs that the kernel has refused something. Only the target's standard error shows
  // that.
  void look_for_refusal(std::string_view error_output);

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] const FolderSnapshot& snapshot() const {
    return at_snapshot_ ? *at_snapshot_ : at_start_;
  }

  // These two run in the broker's thread.
  [[nodiscard]] Verdict judge(const HeldCall& call, pid_t leader);
  void note(protocol::Refusal refusal, const std::string& subject);

  const Scratch& scratch_;
  protocol::Quota quota_;
  Sandbox sandbox_;
  TemporaryNames names_;
  WorkingDirectory directory_;
  FolderSnapshot at_start_;
  std::optional<FolderSnapshot> at_snapshot_;
  RefusalNotices notices_;
  Clock::time_point next_look_;

  Starts starts_;
  bool watches_children_;
  ChildWatch children_;
  FileCalls files_;
  std::mutex refusals_mutex_;
  std::map<protocol::Refusal, std::string> refusals_;  // Those that have yet to be announced.
  CallBroker broker_;                                  // Last, because its thread uses the rest.
};

}  // namespace braid::executor_support
