// A program that waits in its AFL++ fork server, and the connection to that server.
#pragma once

#include <braid/executors/containment/native_containment.hpp>
#include <braid/executors/fork_server/detail/handshake.hpp>
#include <braid/executors/target/native_setup.hpp>

namespace braid::detail {

using namespace executor_support;

class ForkServer {
 public:
  // Thrown when the server hangs up, or does not answer.
  struct Lost {};

  // Thrown when the target has taken more than containment allows, and has to be started again.
  struct OverQuota : Lost {};

  struct Ending {
    int status = 0;                // A wait status. A persistent child that goes on has stopped.
    Excess excess = Excess::none;  // Why it was killed, if it was.
    bool forked = false;           // It was this child's first run.
    Work waited = 0;               // See Watchdog::work.
    int child_signal = 0;          // That of a fault or an abort in a child of the run.
    bool reported = false;         // A sanitizer has reported an error.
    bool lost = false;             // It took the server with it, so the status is made up.
  };

  // `stdin_fd` may be -1, and `containment` null. A sanitizer's report in `log`.PID marks its run.
  ForkServer(const NativeSetup& setup, const NativePlan& plan, int stdin_fd,
             NativeContainment* containment, std::string log = {});

  [[nodiscard]] Offer greet();
  [[nodiscard]] Ending run(RunLimits limits);

  // From now on, an allocation fails if it takes a run this many bytes beyond the server's size.
  void limit_allocations(std::uint64_t bytes);

  // Ends a persistent child, so that the next run has a new one.
  void retire_child();

  // Whether a run has removed the working directory. Only a new server will see the restored one.
  [[nodiscard]] bool lost_directory() const { return lost_directory_; }

  [[nodiscard]] const NativeProcess& process() const { return *process_; }

 private:
  void kill_child(pid_t child);
  void check_quota() const;
  void send(std::uint32_t word) const;
  // Waits for no longer than the watchdog's period. Returns what is left to fill.
  [[nodiscard]] std::span<std::uint8_t> receive(std::span<std::uint8_t> buffer) const;
  [[nodiscard]] bool child_is_leaking(RunLimits limits);

  const NativeSetup& setup_;
  NativeContainment* containment_;
  std::string log_;
  // Both ends stay open, so that writing to a dead server raises no SIGPIPE.
  Pipe requests_{"cannot start the target"};
  UniqueFd replies_;
  std::optional<NativeProcess> process_;
  pid_t stopped_child_ = 0;
  bool killed_child_ = false;
  bool lost_directory_ = false;
  std::uint64_t child_runs_ = 0;
  std::uint64_t child_first_size_ = 0;
  std::uint64_t allocation_limit_ = 0;
};

}  // namespace braid::detail
