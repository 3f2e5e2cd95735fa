// Queues the guest's signals and delivers them to its threads. One that a process of the guest's
// or a timer sends never reaches the host. One from the host joins the same queues. Only the
// signal of a fault is left to QEMU.
#pragma once

#include <braid/emulator/kernel/threads/thread.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class Signals final : public Subsystem {
 public:
  explicit Signals(Runtime& runtime) : runtime_(runtime) {}

  Result kill(const Syscall& call);
  Result tkill(const Syscall& call) { return send_to_thread(call, 0, false); }
  Result tgkill(const Syscall& call) { return send_to_thread(call, 1, false); }
  Result sigqueue(const Syscall& call) { return send_to_process(call, 1, SI_QUEUE); }
  Result tgsigqueue(const Syscall& call) { return send_to_thread(call, 1, true); }
  Result sigaction(const Syscall& call);
  Result sigprocmask(const Syscall& call);
  Result sigreturn(const Syscall& call);
  Result sigpending(const Syscall& call);
  Result sigtimedwait(const Syscall& call);
  Result sigsuspend(const Syscall& call);
  Result pause(const Syscall& call);
  Result signalfd(const Syscall& call);

  // Those that the current thread blocks.
  [[nodiscard]] SignalSet blocked() const;

  // With a null thread, it is for the process.
  void send(const GuestSignal& signal, Thread* thread);
  void arrived_from_host(const GuestSignal& signal);

  // After a write that raised SIGPIPE. If this thread blocks it, no other may get it from the host.
  void keep_sigpipe();

  // What the current thread's wait returns, if a signal ends it.
  [[nodiscard]] Answer interruption();

  // At a safe point, gives the current thread the signals that it does not block.
  void deliver();

  // Once the frame of any handler has been set up, also of one for a fault.
  void entered_handler(int signal);

  // Whether any signal may be waiting for the current thread.
  [[nodiscard]] bool any_pending() const;

  void forget_pending() { state_.for_process.clear(); }

 private:
  struct State {
    std::vector<GuestSignal> for_process;  // Those that every thread blocked when they came.
    SignalSet left_to_host = 0;            // Those that a signalfd reads.
  };

  void snapshot() override { at_snapshot_ = state_; }
  void leave_program() override;
  void restore(Restoration& /*restoration*/) override { state_ = at_snapshot_; }

  // The arguments from `first` on are a thread, a signal and, `with_info`, a siginfo_t.
  Result send_to_thread(const Syscall& call, Arg first, bool with_info);
  // The call's first argument is the process, and `number` is the one that has the signal.
  Result send_to_process(const Syscall& call, Arg number, int code);
  Result send_by(const Syscall& call, Arg number, int code, protocol::ProcessRecord& process,
                 Thread* thread);
  void stop(int signal);
  void leave_to_host(const protocol::PostedSignal& signal);
  [[nodiscard]] Thread* choose_thread(int signal);
  [[nodiscard]] std::optional<GuestSignal> take(SignalSet among);
  [[nodiscard]] std::optional<GuestSignal> take_unblocked(SignalSet mask);

  Runtime& runtime_;
  State state_;
  State at_snapshot_;
};

}  // namespace braid::runtime
