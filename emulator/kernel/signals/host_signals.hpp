// The host's side of the guest's signal handling.
//
// QEMU mirrors the guest's handlers and mask to the kernel, at four system calls for each
// sigaction. But no signal can reach a run that has not asked for one, so the mirroring is put off
// until then.
#pragma once

#include <csignal>
#include <map>

#include <braid/emulator/kernel/syscall.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class HostSignals final : public Subsystem {
 public:
  void start_program();

  // Stand-ins for the host's calls.
  int set_action(int signal, const struct sigaction& action);
  void set_mask(const sigset_t& mask);

  // The guest hears of its children from the runtime, so the host is told to say nothing of them,
  // except to a process that waits for one there.
  static void hear_of_children(bool wanted) { std::signal(SIGCHLD, wanted ? SIG_DFL : SIG_IGN); }

  // One emulator can end another's call on the host with EINTR, unseen by QEMU and the guest.
  static void interrupt(pid_t emulator);

  [[nodiscard]] bool are_real() const { return !deferring_; }

  // Before a signal can arrive.
  void make_real();

  // For a call that may raise one.
  Result call(const Syscall& call) {
    make_real();
    return call.pass_on();
  }

 private:
  static void allow_interruption();

  void snapshot() override;
  void start_run(Run& /*run*/) override { deferring_ = true; }
  void abandon() override;
  void restore(Restoration& restoration) override;

  struct Action {
    int signal;
    struct sigaction action;
  };

  bool deferring_ = false;
  bool recording_ = false;
  std::vector<Action> deferred_actions_;
  std::optional<sigset_t> deferred_mask_;
  std::map<int, struct sigaction> actions_at_snapshot_;  // Of those that a run has changed.
  sigset_t mask_at_snapshot_{};
};

// Tells a handler that recovers from a fault from one that only reports it and ends the program.
//
// To recover, a handler must leave its frame: by returning, by longjmp or by throwing. Each ends
// with an indirect jump, so those are taken through the runtime for as long as a handler runs.
class FaultHandler {
 public:
  // When the guest is about to start on the handler.
  void enter(int signal);

  // Before an indirect jump.
  void check_stack();

  // The fault whose handler is running, or 0.
  [[nodiscard]] int signal() const { return signal_; }

 private:
  int signal_ = 0;
  Address frame_ = 0;
  Address stack_bottom_ = 0;
};

}  // namespace braid::runtime
