// Where in the guest's code the probes are. A site is known by its file and offset, so it holds
// however often, and wherever, runs load the module.
//
// The symbol of an IFUNC is a resolver, which returns the function to use. So the resolver is a
// site, and so is the place that it returns to; its result then becomes the probe's own site. That
// serves eager and lazy binding, dlsym and static programs alike.
#pragma once

#include <bitset>
#include <unordered_map>
#include <unordered_set>

#include <braid/binary/elf/elf_file.hpp>
#include <braid/emulator/bridge/probes.h>
#include <braid/emulator/instrument/probe_operands.hpp>

namespace braid::runtime {

using ProbeSet = std::bitset<protocol::max_probes>;

struct ProbeSite {
  ProbeSet entered;   // Their function starts here.
  ProbeSet resolved;  // Their function's resolver does.
  bool follows_resolver = false;
  bool follows_call = false;  // Of a function whose probe waits for its return.

  // The runtime's own sites, which show what the target misses in its environment.
  bool is_getenv = false;
  bool is_dlopen = false;
  bool follows_lazy_dlopen = false;
};

// Callers hold the MemoryLock.
class ProbeSites {
 public:
  // Each probe that is found is marked in `marked`, at the same position.
  ProbeSites(std::span<const protocol::Probe> probes, std::span<protocol::Probe> marked,
             const Modules& modules)
      : marked_(marked), probes_(probes), modules_(modules) {}

  // Of executable pages of a file, which `modules` has been told of. Without probes, only the
  // program and the C library are read.
  void note_mapped(Pages pages, int fd, std::uint64_t offset, ProbeOperands* operands = nullptr);

  // It lasts as long as the process. Null if there is none.
  [[nodiscard]] const ProbeSite* find(Address pc) const;

  // As the guest passes a site.
  void follow_resolvers(const ProbeSite& site);
  void follow_lazy_dlopen() { site_at(bridge_return_address()).follows_lazy_dlopen = true; }
  void follow_call() { site_at(bridge_return_address()).follows_call = true; }
  void start_run() const { resolving.erase(this); }

 private:
  void place_own_sites(std::span<const binary::Symbol> functions, Pages pages, Address bias);
  ProbeSite& site_at(Address pc);

  static std::unordered_map<const ProbeSites*, ProbeSet> resolving;

  std::span<protocol::Probe> marked_;
  std::span<const protocol::Probe> probes_;
  const Modules& modules_;
  std::unordered_set<CodeLocation> scanned_;  // The starts of mappings.
  std::unordered_map<CodeLocation, ProbeSite> sites_;
};

}  // namespace braid::runtime
