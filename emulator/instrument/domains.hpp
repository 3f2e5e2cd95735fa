// Records a run's features in the domains beyond edges (base/records/domain.hpp). Translated code
// calls this only for the domains that are on.
#pragma once

#include <vector>

#include <braid/emulator/instrument/modules.hpp>
#include <braid/emulator/kernel/threads/per_thread.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class Domains final : public Subsystem {
 public:
  Domains(protocol::Channel& channel, const protocol::Config& config)
      : channel_(channel), wanted_(config.domains) {}

  [[nodiscard]] bool wants(EmulatedDomain domain) const {
    return wanted_[static_cast<std::size_t>(domain)];
  }

  void edge_taken(const std::uint16_t* counter);
  void called(CodeLocation site, Address return_address);
  void returned(Address target);
  void compared(const Comparison& comparison);

 private:
  struct Call {
    Address return_address;
    std::uint64_t callers_context;
  };

  struct History {
    std::uint64_t edges = 0;    // 16 bits for each of the last four.
    std::uint64_t context = 0;  // The XOR of the calls' sites, so that recursion makes only two.
    std::vector<Call> calls{};
  };

  void start_run(Run& run) override;
  void join_run(protocol::Job& job) override;
  void switch_thread(pid_t from, pid_t to) override;
  void add(EmulatedDomain domain, std::uint64_t feature);

  protocol::Channel& channel_;
  EmulatedDomains wanted_;
  protocol::Extras* extras_ = nullptr;  // Null while nothing is recorded.
  History history_;
  PerThread<History> other_threads_;
};

}  // namespace braid::runtime
