// Everything that Braid adds to an emulator process. There is one runtime in each, and QEMU's hooks
// lead to it.
//
// After the snapshot, each system call is answered here, undone at the restore, or irreversible
// (snapshot/lifecycle.hpp). The guest's threads and processes take turns, so nothing here needs a
// lock.
#pragma once

#include <memory>
#include <tuple>

#include <braid/emulator/containment/process_guard.hpp>
#include <braid/emulator/heap/checker.hpp>
#include <braid/emulator/instrument/comparison_log.hpp>
#include <braid/emulator/instrument/domains.hpp>
#include <braid/emulator/instrument/probes.hpp>
#include <braid/emulator/kernel/arguments.hpp>
#include <braid/emulator/kernel/files/files.hpp>
#include <braid/emulator/kernel/files/paths.hpp>
#include <braid/emulator/kernel/memory/address_space.hpp>
#include <braid/emulator/kernel/processes/host_ids.hpp>
#include <braid/emulator/kernel/processes/pidfds.hpp>
#include <braid/emulator/kernel/processes/processes.hpp>
#include <braid/emulator/kernel/processes/turns.hpp>
#include <braid/emulator/kernel/signals/signals.hpp>
#include <braid/emulator/kernel/sockets/sockets.hpp>
#include <braid/emulator/kernel/threads/futexes.hpp>
#include <braid/emulator/kernel/time/thread_clocks.hpp>
#include <braid/emulator/kernel/time/timers.hpp>
#include <braid/emulator/protocol/launch.hpp>
#include <braid/emulator/run_monitor.hpp>
#include <braid/emulator/snapshot/cpu_state.hpp>
#include <braid/emulator/snapshot/shared_memory.hpp>
#include <braid/emulator/snapshot/translation_log.hpp>
#include <braid/emulator/tracer/tracer.hpp>

namespace braid::runtime {

class Runtime {
 public:
  // `heritage` is empty in the executor's own emulator, and otherwise comes from the execve.
  Runtime(protocol::Channel& shared, int shared_id, std::string_view heritage);

  void choose_translator();
  void start_program();
  void at_safe_point();
  Result syscall(Syscall call);

  [[nodiscard]] bool uses_input(const Syscall& call);

  // During start-up. The call is made again in each run.
  Result snapshot_before(const Syscall& call);

  // The program holds something that no restore could put back. The executor starts it again.
  [[noreturn]] void ask_for_early_snapshot();

  [[nodiscard]] bool may_cache_jump(Address from, Address target);

  // For execve, which can no longer fail. During start-up a new emulator is just as warm.
  [[nodiscard]] bool can_replace_program(const protocol::Launch& launch) const;
  Result replace_program(const protocol::Launch& launch);

  // Of executable pages that `modules` has been told of. Sites are part of their translations.
  void find_sites(Pages pages, int fd, std::uint64_t offset);

  // The owner of system calls that has this type.
  template <class Owner>
  [[nodiscard]] Owner& get() {
    return std::get<Owner&>(std::tie(process.identity, process.clock, process.entropy, memory,
                                     paths, signals, files, guard, tracer, processes, host_signals,
                                     futexes, thread_clocks, timers, tree, pidfds, sockets));
  }

  protocol::Channel& channel;
  const int channel_id;
  const protocol::Config config;  // A copy that the guest cannot reach by accident.
  ProcessState process;
  Jobs jobs{channel};
  Lifecycle lifecycle{jobs};
  Ledger ledger{channel, config};
  Modules modules{channel};

  // The subsystems.
  ProcessTree tree{channel.processes, process.slot};
  Turns turns{tree, process.clock, lifecycle};
  CpuState cpu;
  AddressSpace memory{channel, config, modules};
  Paths paths{config, process.jail, channel.processes.changes_of_names};
  HostSignals host_signals;
  SharedMemory shared_memory{config};
  Sockets sockets{*this};
  Files files{*this};
  ProcessGuard guard{ledger, config, tree};
  Domains domains{channel, config};
  ComparisonLog comparisons{channel, modules, domains.wants(EmulatedDomain::values)};
  Probes probes{channel, modules};
  tracer::Tracer tracer{channel, modules, files};
  FuzzedArguments arguments{config, tracer};
  std::unique_ptr<heap::Checker> heap;  // Null without --check-heap.
  Processes processes{*this};
  Scheduler scheduler{*this};
  HostIds host_ids{tree, scheduler};
  Pidfds pidfds{*this};
  Futexes futexes{scheduler, process.clock};
  Signals signals{*this};
  ThreadClocks thread_clocks{*this};
  Timers timers{*this};
  RunMonitor monitor{*this};
  TranslationLog translations{*this};

 private:
  [[nodiscard]] bool is_snapshot_point(const Syscall& call);
  void request_snapshot();
  void take_snapshot();
  void start_next_run();
  Result probe_and_handle(Syscall call);
  Result handle(Syscall call);
  Result dispatch(const Syscall& call);
  Result make(const Syscall& call);

  bool first_emulator_;
  Address entry_point_ = 0;  // Set if the snapshot is to be taken there.
  bool at_safe_point_ = false;
};

}  // namespace braid::runtime
