// The calls that start, replace, signal, limit and end the guest's processes and threads.
#pragma once

#include <sched.h>

#include <braid/emulator/kernel/clock.hpp>
#include <braid/emulator/kernel/entropy.hpp>
#include <braid/emulator/kernel/identity.hpp>
#include <braid/emulator/kernel/memory/main_stack.hpp>
#include <braid/emulator/kernel/vfork.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

enum class Role : std::uint8_t {
  start_up,    // The process has yet to reach the snapshot.
  main,        // Its end is the end of the run.
  descendant,  // A run has started it.
};

// What the runtime keeps for a process on the kernel's behalf. It is plain data, so it is restored
// by copying, and survives execve.
struct ProcessState {
  Role role = Role::start_up;
  Identity identity;
  Clock clock;
  Entropy entropy;
  StackLimit stack_limit;
};

class Processes final : public Subsystem {
 public:
  explicit Processes(Runtime& runtime) : runtime_(runtime) {}

  Result clone(const Syscall& call) { return spawn(call, call.args[0]); }
  Result fork(const Syscall& call) { return spawn(call, 0); }
  Result vfork(const Syscall& call) { return spawn(call, CLONE_VM | CLONE_VFORK); }
  Result execve(const Syscall& call);
  Result wait4(const Syscall& call);
  Result exit(const Syscall& call);
  Result exit_group(const Syscall& call);

  Result kill(const Syscall& call);
  Result tkill(const Syscall& call) { return send(call, true, call.int_arg(1)); }
  Result tgkill(const Syscall& call);

  Result getrlimit(const Syscall& call);
  Result setrlimit(const Syscall& call);
  Result prlimit(const Syscall& call);

 private:
  void start_worker(bool restorable) override;
  void join_run(protocol::Job& job) override;
  void restore(Restoration& restoration) override;

  Result spawn(const Syscall& call, std::uint64_t clone_flags);
  Result send(const Syscall& call, bool to_itself, int signal);
  Result limit_stack(Address wanted, bool narrow);

  Runtime& runtime_;
  ProcessState at_snapshot_;
  Vfork vfork_;
  bool has_threads_ = false;
};

}  // namespace braid::runtime
