// Watches a run, and decides when and how it ends: by an exit, a crash, a time-out, or because it
// has logged all that it was asked to.
#pragma once

#include <braid/emulator/heap/buffers.hpp>
#include <braid/emulator/instrument/crashes.hpp>
#include <braid/emulator/instrument/panics.hpp>
#include <braid/emulator/kernel/signals/host_signals.hpp>
#include <braid/emulator/kernel/syscall.hpp>
#include <braid/emulator/kernel/threads/per_thread.hpp>

namespace braid::runtime {

class RunMonitor final : public Subsystem {
 public:
  explicit RunMonitor(Runtime& runtime);

  // The run has ended, and the next safe point will restore the snapshot.
  [[nodiscard]] bool run_over() const;
  [[nodiscard]] Panics& panics() { return panics_; }

  // What the run does.
  void before(const Syscall& call);
  void after(const Syscall& call, Result result);
  void count_work(Work work);
  void compared(const Comparison& comparison);
  void reached_panic_site(Address pc);
  void signal_delivered(int signal, bool is_fault);
  void at_safe_point();

  // Asked before each indirect jump that is not cached, since that is how a handler is left.
  [[nodiscard]] bool still_handling_fault();
  // Likewise. Such a jump must stay uncached, for the next run to notice it too.
  [[nodiscard]] bool notes_stray_return(Address from, Address to) const {
    return crashes_.notes_stray_return(from, to);
  }

  // For a new child, which must not be blamed for its parent's faults.
  void forget_crashes();

  // The ways for a process to end. They return only if it lives on, to be restored, except that the
  // second may leave its end to QEMU.
  void end_by_exit(int status);
  [[nodiscard]] bool survives_fatal_signal(int signal);

  // No handler of the guest's gets to see these.
  void end_by_signal(int signal);
  void end_for(const heap::HeapError& error) {
    end_by_signal(Crashes::found(error.kind, error.address));
  }
  void end_stalled(Stall stall);
  Result end_early(int status);  // Of the whole run, at a probe.
  Result stop();                 // In place of a call. The run has shown what it was made for.

  // For an end that has no stack to show. `status` is as wait4 gives it.
  void end_unobserved(int status);

  // In each process of the snapshot, once the run is over. It returns only if that can be restored.
  void expect_restore();

 private:
  struct ThreadState {
    FaultHandler fault_handler;
    Crashes::Signalled handled{};
    BridgeRegisters short_of_stack{};
  };

  void switch_thread(pid_t from, pid_t to) override;
  void start_run(Run& run) override;
  void leave_program() override;
  void restore(Restoration& restoration) override;

  [[nodiscard]] bool in_main_process() const;
  [[nodiscard]] protocol::Crasher crasher() const;
  void note_use_of_input(const Syscall& call);
  [[nodiscard]] protocol::ModuleFilter* filter_of_program();
  [[nodiscard]] bool echoes_input(ByteView bytes);
  void adopt_waiting_handler();
  void record_crash(int signal);
  void record_exit(int status);
  void time_out(bool by_clock);
  void end_process(int status);
  void end_run(Outcome outcome, int code, bool by_clock = false);

  Runtime& runtime_;
  Jobs& jobs_;
  Panics panics_;
  Crashes crashes_;
  FaultHandler fault_handler_;
  PerThread<ThreadState> other_threads_;
  std::optional<bool> hang_due_;  // The value is Ending::by_clock.
  std::optional<protocol::ModuleFilter*> filter_of_program_;
  std::size_t echoed_ = 0;  // How many of the input's first bytes the program has just read.
};

}  // namespace braid::runtime
