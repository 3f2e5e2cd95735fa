// Writes a record each time that a run passes one of the observers' probes.
#pragma once

#include <braid/emulator/instrument/probe_sites.hpp>
#include <braid/emulator/kernel/syscall.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class Probes final : public Subsystem {
 public:
  Probes(protocol::Channel& channel, const Modules& modules);

  void note_mapped(Pages pages, int fd, std::uint64_t offset) {
    if (fd >= 0) sites_.note_mapped(pages, fd, offset);
  }

  [[nodiscard]] const ProbeSite* site(Address pc) const { return sites_.find(pc); }
  void reached(const ProbeSite& site);

  void before(const Syscall& call) {
    for (const auto& [number, guest_number, probe] : system_calls_) {
      if (number >= 0 ? number == call.number : guest_number == call.guest_number) {
        record_system_call(probe, call);
      }
    }
  }

 private:
  void start_run(Run& run) override;
  void join_run(protocol::Job& job) override;
  void leave_program() override;

  using Arguments = std::array<std::uint64_t, max_probe_arguments>;

  // By the host's number if there is one, so that a probe of mmap sees mmap2 too.
  struct ProbedCall {
    int number;
    int guest_number;
    std::size_t probe;
  };

  void watch_environment(const ProbeSite& site);
  void note_variable(Address address);
  void record_system_call(std::size_t probe, const Syscall& call);
  void record(std::size_t probe, Address caller, const Arguments& arguments);
  [[nodiscard]] protocol::ProbeLog::Extent keep(ByteView bytes);

  protocol::Channel& channel_;
  const Modules& modules_;
  std::vector<protocol::Probe> probes_;  // A copy that the guest cannot reach by accident.
  ProbeSites sites_{probes_, channel_.probes.items, modules_};
  std::vector<ProbedCall> system_calls_;
  std::array<Address, 251> constant_names_{};  // Of variables that have been noted.
  protocol::ProbeLog* log_ = nullptr;          // Null while nothing is recorded.
};

}  // namespace braid::runtime
