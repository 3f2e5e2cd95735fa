// Writes the record of a crash: what kind of fault it was, and a copy of the thread's registers and
// stack for the executor to unwind. Until there is a crash, a signal costs a copy of four
// registers.
#pragma once

#include <braid/emulator/bridge/faults.h>
#include <braid/emulator/instrument/modules.hpp>
#include <braid/emulator/snapshot/jobs.hpp>

namespace braid::runtime {

namespace heap {
class Checker;
}

class Panics;
struct FatalPanic;
struct UnwindingPanic;

// The first address from `sp` up that is on a stack.
[[nodiscard]] std::optional<Address> stack_at(Address sp);

// Fills `bytes` from the stack at `start`, as far as that goes. Returns how many it copied.
std::size_t copy_stack(std::span<std::uint8_t> bytes, Address start);

template <std::size_t Capacity>
void copy_stack(protocol::StackCopy<Capacity>& copy, const BridgeRegisters& registers) {
  copy.registers = {registers.pc, registers.sp, registers.fp, registers.lr};
  copy.start = stack_at(registers.sp).value_or(registers.sp);
  copy.size = copy_stack(copy.bytes, copy.start);
}

// Each function concerns the calling thread. Records are those of the current job.
class Crashes {
 public:
  Crashes(protocol::Channel& channel, const Modules& modules, const Jobs& jobs,
          const Panics& panics)
      : channel_(channel), modules_(modules), jobs_(jobs), panics_(panics) {}

  // A signal, and where it found its thread.
  struct Signalled {
    BridgeInterruption interruption;
    int signal;
    bool over_quota;
  };

  // The signal whose handler the current thread has last entered.
  [[nodiscard]] static Signalled& last_handled() { return handled; }

  // For a new run, or a new process.
  static void forget() {
    handled = {};
    heap_error.reset();
    raised = 0;
    stray = {};
  }

  // The process is about to send that signal to itself.
  static void raising(int signal) { raised |= 1U << (signal & 31); }

  // Before QEMU looks for a signal to deliver.
  static void before_signals() { bridge_note_interruption(&latest); }

  // The guest is about to handle that signal, and may go on to exit or to raise another.
  void entering_handler(int signal) const {
    handled = {latest, signal, jobs_.current().over_quota};
  }

  // Whether the indirect jump is a stray return (stray_returns.hpp).
  [[nodiscard]] bool notes_stray_return(Address from, Address to) const;

  // The heap checker has found an error at the instruction that is about to run. Returns its
  // signal.
  static int found(CrashKind kind, Address address);

  // `in_handler` says that the handler has not been left. `checker` may be null. A child's signal
  // is recorded only if it is a fault or an abort of its own.
  void record_signal(protocol::Crasher who, int signal, bool in_handler,
                     const heap::Checker* checker);

  // Of a panic that is certain to end the process.
  void record_fatal_panic(protocol::Crasher who, const FatalPanic& panic);

  // Both as the process exits.
  void record_unwound_panic(protocol::Crasher who, const UnwindingPanic& panic);
  void record_exit(int status);

  // The run has timed out here, or might do so within the call that it is about to make.
  void record_hang(bool timed_out);

 private:
  struct StrayReturn {
    protocol::Jump jump;
    Work blamed_until;
  };

  [[nodiscard]] Work work_so_far() const { return jobs_.current().work + bridge_fuel_used(); }
  [[nodiscard]] bool counts(protocol::Crasher who) const;
  [[nodiscard]] protocol::CrashRecord& begin(protocol::Crasher who) const;
  void write(protocol::Crasher who, const auto& fill);

  static inline std::atomic<unsigned> raised = 0;  // A bit for each signal.
  static BridgeInterruption latest;
  static Signalled handled;
  static StrayReturn stray;
  static std::optional<CrashKind> heap_error;

  protocol::Channel& channel_;
  const Modules& modules_;
  const Jobs& jobs_;
  const Panics& panics_;
};

}  // namespace braid::runtime
