// Does what the observers' probes ask each time that the guest passes one: it writes a record, and
// may change the guest.
#pragma once

#include <braid/emulator/instrument/probe_sites.hpp>
#include <braid/emulator/kernel/syscall.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

// What the caller has to do in place of going on.
struct ProbeEnding {
  ProbeActions::Ending how = ProbeActions::Ending::none;
  std::uint64_t result = 0;
};

class Probes final : public Subsystem {
 public:
  Probes(protocol::Channel& channel, const Modules& modules);

  void note_mapped(Pages pages, int fd, std::uint64_t offset);

  [[nodiscard]] bool intervene() const { return intervene_; }
  [[nodiscard]] const ProbeSite* site(Address pc) const { return sites_.find(pc); }
  [[nodiscard]] ProbeEnding reached(const ProbeSite& site, Address pc);

  // The first may change the call's arguments, and the second its result.
  [[nodiscard]] bool watch_system_calls() const { return !system_calls_.empty(); }
  [[nodiscard]] ProbeEnding before(Syscall& call);
  [[nodiscard]] ProbeEnding after(const Syscall& call, Result& result);

 private:
  // By the host's number if there is one, so that a probe of mmap sees mmap2 too.
  struct ProbedCall {
    int number;
    int guest_number;
    std::size_t probe;
  };

  // A call that has yet to return. The stack pointer tells it from others, in any thread.
  struct OpenCall {
    std::size_t probe;
    ProbeFrame frame;
    Address stack_after;
  };

  void snapshot() override;
  void start_run(Run& run) override;
  void join_run(protocol::Job& job) override;
  void leave_program() override;

  void watch_environment(const ProbeSite& site);
  void note_variable(Address address);
  void await_return(std::size_t probe, const ProbeFrame& frame);
  void finish_calls(Address pc, ProbeEnding& ending);
  ProbeEnding pass_system_call(const Syscall& call, bool has_returned, ProbeFrame& frame);
  void pass(std::size_t probe, ProbeFrame& frame, ProbeEnding& ending);
  void record(std::size_t probe, const ProbeFrame& frame);
  [[nodiscard]] protocol::ProbeLog::Extent keep(ByteView bytes);

  protocol::Channel& channel_;
  const Modules& modules_;
  std::vector<protocol::Probe> probes_;  // A copy that the guest cannot reach by accident.
  ProbeSites sites_{probes_, channel_.probes.items, modules_};
  ProbeOperands operands_{probes_, modules_};
  bool intervene_ = false;
  std::vector<ProbedCall> system_calls_;
  std::vector<OpenCall> open_calls_;
  std::vector<OpenCall> open_at_snapshot_;
  std::array<Address, 251> constant_names_{};  // Of variables that have been noted.
  protocol::ProbeLog* log_ = nullptr;          // Null while nothing is recorded.
  bool in_run_ = false;
};

}  // namespace braid::runtime
