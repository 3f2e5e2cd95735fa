// The life of a guest process under Braid: the search for the snapshot point, and then run after
// run from it. There is one for each emulator process, and QEMU's hooks lead here.
//
// After the snapshot, each system call is answered here, undone at the restore, or irreversible. A
// worker that has made an irreversible call finishes its run and dies, and the supervisor forks
// another. Only then can there be threads, so most of this needs no lock.
#pragma once

#include <braid/emulator/containment/process_guard.hpp>
#include <braid/emulator/heap/checker.hpp>
#include <braid/emulator/instrument/comparison_log.hpp>
#include <braid/emulator/instrument/crashes.hpp>
#include <braid/emulator/instrument/panics.hpp>
#include <braid/emulator/instrument/probes.hpp>
#include <braid/emulator/kernel/clock.hpp>
#include <braid/emulator/kernel/files/files.hpp>
#include <braid/emulator/kernel/files/paths.hpp>
#include <braid/emulator/kernel/identity.hpp>
#include <braid/emulator/kernel/memory/address_space.hpp>
#include <braid/emulator/kernel/signals.hpp>
#include <braid/emulator/kernel/vfork.hpp>
#include <braid/emulator/snapshot/jobs.hpp>
#include <braid/emulator/tracer/tracer.hpp>

namespace braid::runtime {

class Runtime {
 public:
  // `heritage` is empty in the executor's own emulator, and otherwise comes from the execve.
  Runtime(protocol::Channel& channel, int channel_id, std::string_view heritage);

  void start_program();
  void at_safe_point();
  Result syscall(Syscall call);

  void count_work(Work work);
  void compared(const Comparison& comparison);
  [[nodiscard]] bool may_cache_jump_to(Address target);
  void report(const protocol::Translation& translation);

  void signal_delivered(int signal, bool is_fault);
  [[nodiscard]] bool survives_fatal_signal(int signal);

  void reached_panic_site(Address pc);

  // As a crash, which no handler of the guest's gets to see.
  void end_for(const heap::HeapError& error);

  [[nodiscard]] protocol::Channel& channel() { return channel_; }
  [[nodiscard]] Modules& modules() { return modules_; }
  [[nodiscard]] AddressSpace& memory() { return memory_; }
  [[nodiscard]] Paths& paths() { return paths_; }
  [[nodiscard]] Signals& signals() { return signals_; }
  [[nodiscard]] Clock& clock() { return world_.clock; }
  [[nodiscard]] ComparisonLog& comparisons() { return comparisons_; }
  [[nodiscard]] Panics& panics() { return panics_; }
  [[nodiscard]] Probes& probes() { return probes_; }
  [[nodiscard]] tracer::Tracer& tracer() { return tracer_; }
  [[nodiscard]] heap::Checker* heap() { return heap_.get(); }  // Null without --check-heap.

 private:
  enum class Role : std::uint8_t {
    searching,   // For the snapshot point.
    main,        // The process whose end is the end of the run.
    descendant,  // One that a run has started.
  };

  // What the runtime keeps on the kernel's behalf. It is restored by copying, and survives execve.
  struct World {
    Role role = Role::searching;
    Identity identity;
    Clock clock;
    Entropy entropy;
    StackLimit stack_limit;
  };

  [[nodiscard]] bool is_snapshot_point(const Syscall& call, const Traits& traits);
  void take_snapshot();
  void start_run();
  void give_arguments(ByteView& input);
  void end_run(Outcome outcome, int code, bool by_clock = false);
  void restore();

  [[nodiscard]] protocol::Crasher crasher() const;
  void forget_crashes();
  void record_crash(int signal);
  void record_exit(int status);
  void time_out(bool by_clock);
  void end_with_hang();

  void note_use_of_input(const Syscall& call, const Traits& traits);
  Result contain(const Syscall& call, const Traits& traits);
  Result dispatch(const Syscall& call, const Traits& traits);
  Result use_files(const Syscall& call, const Traits& traits);
  Result use_signals(const Syscall& call);
  Result use_clock(const Syscall& call);
  Result use_stack_limit(const Syscall& call, const Traits& traits);
  Result spawn(const Syscall& call);
  Result replace_program(const Syscall& call, const Traits& traits);
  Result exit(const Syscall& call);
  void become_irreversible(std::string_view cause);

  static thread_local FaultHandler fault_handler;
  static thread_local std::optional<bool> hang_due;  // The value is Ending::by_clock.

  protocol::Channel& channel_;
  int channel_id_;
  protocol::Config config_;  // A copy that the guest cannot reach by accident.
  bool first_emulator_;
  World world_;
  World at_snapshot_;
  Modules modules_{channel_};
  AddressSpace memory_{channel_, config_, modules_};
  Paths paths_{config_};
  Files files_{channel_, config_, world_.entropy};
  ProcessGuard guard_{channel_, config_};
  Signals signals_;
  Vfork vfork_;
  Jobs jobs_{channel_, config_};
  ComparisonLog comparisons_{channel_, modules_};
  Probes probes_{channel_, modules_};
  Panics panics_{modules_, channel_.control.error_output};
  Crashes crashes_{channel_, modules_, jobs_, panics_};
  tracer::Tracer tracer_{channel_, modules_, files_};
  std::unique_ptr<heap::Checker> heap_;

  Address entry_point_ = 0;  // Set if the snapshot is to be taken there.
  bool snapshot_due_ = false;
  bool forked_from_snapshot_ = false;
  bool restorable_ = false;
  bool irreversible_ = false;
  bool has_threads_ = false;
  bool run_over_ = false;
};

}  // namespace braid::runtime
