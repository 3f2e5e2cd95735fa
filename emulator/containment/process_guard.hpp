// Keeps a contained run to its own processes, to a limited number of them, and off the network.
//
// The first emulator leads a session that no process can leave, and that is how the target's
// processes are known. Each function checks a system call; if it gives an answer, the call is not
// made.
#pragma once

#include <braid/emulator/containment/ledger.hpp>
#include <braid/emulator/kernel/processes/process_tree.hpp>

namespace braid::runtime {

class ProcessGuard final : public Subsystem {
 public:
  ProcessGuard(Ledger& ledger, const protocol::Config& config, const ProcessTree& tree)
      : ledger_(ledger), tree_(tree), network_(config.containment.network) {}

  Answer new_task(const Syscall& call);
  Answer kill(const Syscall& call);
  Answer socket(const Syscall& call);
  Answer lasting_object(const Syscall& call) { return refuse(Refusal::lasting_object, call); }

  // Programs fall back on sendmsg, whose address is in sight.
  Answer sendmmsg(const Syscall& /*call*/) { return network_ ? Answer() : -ENOSYS; }

  // For a call that acts on the process whose id it is given.
  Answer own_process(const Syscall& call);

  // The same, for a call whose first argument has to be `OneProcess`.
  template <int OneProcess>
  Answer priority(const Syscall& call) {
    return call.int_arg(0) == OneProcess ? own_process(call) : refuse(Refusal::other_process, call);
  }

 private:
  void start_run(Run& /*run*/) override { ledger_.start_run(); }

  [[nodiscard]] bool is_own(pid_t process) const;
  Answer allow_if(bool own, const Syscall& call) {
    return own ? Answer() : refuse(Refusal::other_process, call);
  }
  Answer refuse(Refusal refusal, const Syscall& call);

  Ledger& ledger_;
  const ProcessTree& tree_;
  bool network_;
};

}  // namespace braid::runtime
