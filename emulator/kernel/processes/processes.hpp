// The calls that start, replace, limit and end the guest's processes.
#pragma once

#include <sched.h>

#include <braid/emulator/kernel/entropy.hpp>
#include <braid/emulator/kernel/files/paths.hpp>
#include <braid/emulator/kernel/identity.hpp>
#include <braid/emulator/kernel/memory/main_stack.hpp>
#include <braid/emulator/kernel/private/private_files.hpp>
#include <braid/emulator/kernel/processes/vfork.hpp>
#include <braid/emulator/kernel/time/clock.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

enum class Role : std::uint8_t {
  start_up,    // The process has yet to reach the snapshot.
  main,        // The snapshot's leader. The run ends as it does.
  companion,   // Another process of the snapshot.
  descendant,  // A run has started it.
};

// What the runtime keeps for a process on the kernel's behalf. It is plain data, so it is restored
// by copying, and survives execve.
struct ProcessState {
  Role role = Role::start_up;
  Slot slot = 0;
  Identity identity;
  Clock clock;
  Entropy entropy;
  ResourceLimit stack_limit{RLIMIT_STACK};
  ResourceLimit cpu_limit{RLIMIT_CPU};
  FileOrigins origins;
  Paths::Jail jail{};
  bool has_connections = false;   // Some socket of its own may hear from another process.
  std::optional<Duration> alarm;  // Only on the way through execve.
};

class Processes final : public Subsystem {
 public:
  explicit Processes(Runtime& runtime) : runtime_(runtime) {}

  // Once a program is loaded, whether it is the first or comes from an execve.
  void start_program();

  Result chroot(const Syscall& call);
  Result clone(const Syscall& call) { return spawn(call, call.args[0]); }
  Result fork(const Syscall& call) { return spawn(call, 0); }
  Result vfork(const Syscall& call) { return spawn(call, CLONE_VM | CLONE_VFORK); }
  Result execve(const Syscall& call);
  Result exit_group(const Syscall& call);
  Result prctl(const Syscall& call);  // The forms that concern orphans.

  // Ends this process, while others go on. `status` is as wait4 gives it. It returns only in a
  // process of the snapshot, which then waits to be restored.
  void end(int status);

  // Takes in what the other processes have done while they had the turn.
  void catch_up();

  void release_vfork_parent();

  Result getrlimit(const Syscall& call);
  Result setrlimit(const Syscall& call);
  Result prlimit(const Syscall& call);

 private:
  void snapshot() override;
  void start_worker(bool restorable) override;
  void start_run(Run& run) override;
  void join_run(protocol::Job& job) override;
  void restore(Restoration& restoration) override;

  Result spawn(const Syscall& call, std::uint64_t clone_flags);
  void start_child(const ProcessRecord& child, Address vfork_stack);
  [[nodiscard]] ResourceLimit* limit_on(int resource);
  Result set(ResourceLimit& limit, Address wanted, bool narrow);

  Runtime& runtime_;
  ProcessState at_snapshot_;
  Vfork vfork_;
};

}  // namespace braid::runtime
