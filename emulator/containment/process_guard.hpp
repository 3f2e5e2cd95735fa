// Keeps a run to its own processes, to so many of them, and off the network.
//
// The supervisor leads a session that no process can leave, and that is how the target's are known.
#pragma once

#include <braid/emulator/containment/ledger.hpp>
#include <braid/emulator/kernel/syscall_table.hpp>

namespace braid::runtime {

class ProcessGuard {
 public:
  ProcessGuard(protocol::Channel& channel, const protocol::Config& config)
      : ledger_(channel, config),
        network_(config.containment.network),
        limits_allocations_(config.memory_limit != 0) {}

  void start_run() { ledger_.start_run(); }

  // Before each call. With an answer, the call is not made.
  [[nodiscard]] Answer admit(const Syscall& call, const Traits& traits);

  // After one that was made.
  void account(const Syscall& call, const Traits& traits, Result result);

 private:
  [[nodiscard]] Result refuse(Refusal refusal, const Syscall& call);

  Ledger ledger_;
  bool network_;
  bool limits_allocations_;
};

}  // namespace braid::runtime
