// --check-heap (docs/guides/crashes.md). It finds the C library's functions by their symbols, takes
// the place of those that allocate, and checks the arguments of those that handle strings.
// Translated code checks every other access (bridge/heap.c).
#pragma once

#include <braid/emulator/heap/allocation_calls.hpp>
#include <braid/emulator/instrument/probe_sites.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime::heap {

class Checker final : public Subsystem {
 public:
  Checker(protocol::Channel& channel, const protocol::Config& config, const Modules& modules,
          tracer::Tracer& tracer);

  // For translation, under the MemoryLock.
  void note_mapped(Pages pages, int fd, std::uint64_t offset);
  [[nodiscard]] const Poison& poison() const { return allocator_.poison(); }
  [[nodiscard]] const ProbeSite* site(Address pc) const { return sites_.find(pc); }
  [[nodiscard]] static bool is_allocation(const ProbeSite& site);
  // Whether the code there may read past the end of a block by design.
  [[nodiscard]] bool overreads(Address pc) const;

  // Called when the guest enters an allocation function or a string function.
  [[nodiscard]] CallResult call_allocator(const ProbeSite& site);
  [[nodiscard]] Verdict check_arguments(const ProbeSite& site);

  // Whether the run goes on after the error, as it does at the first `passed_heap_errors` places
  // that have one. `place` is that of the call, or of the instruction, which is then excused.
  [[nodiscard]] bool passes(const HeapError& error, Address place);
  [[nodiscard]] bool passes_access(const HeapError& error, Address place);

  // Adds the block that a fault is in or beside, if there is one, and names the error.
  void explain(protocol::CrashRecord& record) const;

 private:
  // Checking starts with these, since an error during start-up would be the same for every input.
  void snapshot() override;
  void join_run(protocol::Job& /*job*/) override { allocator_.arm(memory_limit_); }

  void leave_program() override;
  void restore(Restoration& restoration) override;
  void forget_passed();

  protocol::Channel& channel_;
  const Modules& modules_;
  std::uint64_t memory_limit_;
  std::vector<protocol::Probe> probes_;  // The allocating functions, and then those for strings.
  ProbeSites sites_{probes_, probes_, modules_};
  std::vector<binary::AddressRange> string_code_;  // Of a program that is statically linked.
  std::vector<Address> passed_;                    // The places.
  HeapError last_passed_{};
  Origins origins_;
  Allocator allocator_;
  AllocationCalls calls_;
};

}  // namespace braid::runtime::heap
