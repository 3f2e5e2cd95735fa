#include <braid/emulator/instrument/probe_sites.hpp>

#include <filesystem>

namespace braid::runtime {
namespace {

namespace fs = std::filesystem;

// As for --cover: a part of the file's name, a link beside it, or a path.
bool is_in(const protocol::Probe& probe, const fs::path& module) {
  const std::string_view wanted = probe.module.get();
  std::error_code absent;
  return wanted.empty() || abbreviates(wanted, module.filename().native()) ||
         fs::equivalent(module.parent_path() / wanted, module, absent);
}

}  // namespace

std::unordered_map<const ProbeSites*, ProbeSet> ProbeSites::resolving;

void ProbeSites::note_mapped(Pages pages, int fd, std::uint64_t offset, ProbeOperands* operands) {
  const bool is_first = scanned_.empty();
  if (!scanned_.insert(modules_.place_in_file(pages.start)).second) return;
  const std::string descriptor = "/proc/self/fd/" + std::to_string(fd);
  std::error_code no_proc;
  const fs::path path = fs::read_symlink(descriptor, no_proc);
  const bool is_program = is_first || !is_library(path.filename().native());
  const bool may_hold_libc = is_program || modules_.is_c_library(pages.start) ||
                             abbreviates("libdl", path.filename().native());
  if (!may_hold_libc && probes_.empty()) return;
  const binary::ElfFile file(descriptor);
  const std::optional<Address> start = file.address_of_code_mapping(offset);
  if (!start) return;

  if (operands != nullptr) operands->note_mapped(file, pages, pages.start - *start);
  const std::vector<binary::Symbol> functions = file.function_symbols();
  if (may_hold_libc) place_own_sites(functions, pages, pages.start - *start);
  for (std::size_t index = 0; index < probes_.size(); ++index) {
    const protocol::Probe& probe = probes_[index];
    if (probe.kind == ProbeKind::system_call || !is_in(probe, path)) continue;
    const auto place = [&](Address in_file, bool indirect) {
      const Address pc = pages.start + (in_file - *start);
      if (!pages.contains(pc)) return;
      ProbeSite& site = site_at(pc);
      (indirect ? site.resolved : site.entered).set(index);
      marked_[index].matched = 1;
    };
    if (probe.kind == ProbeKind::address) {
      place(bridge_code_address(probe.address), false);
      continue;
    }
    const std::string_view name = probe.name.get();
    for (const binary::Symbol& symbol : functions) {
      if (symbol.name == name) place(symbol.address, symbol.is_indirect);
    }
  }
}

void ProbeSites::place_own_sites(std::span<const binary::Symbol> functions, Pages pages,
                                 Address bias) {
  for (const binary::Symbol& symbol : functions) {
    const Address pc = symbol.address + bias;
    if (!pages.contains(pc)) continue;
    if (symbol.name == "getenv" || symbol.name == "secure_getenv") site_at(pc).is_getenv = true;
    if (symbol.name == "dlopen") site_at(pc).is_dlopen = true;
  }
}

const ProbeSite* ProbeSites::find(Address pc) const {
  if (sites_.empty()) return nullptr;
  const auto found = sites_.find(modules_.place_in_file(pc));
  return found != sites_.end() ? &found->second : nullptr;
}

void ProbeSites::follow_resolvers(const ProbeSite& site) {
  if (site.follows_resolver) {
    const auto pending = resolving.extract(this);
    if (pending) site_at(bridge_returned_function()).entered |= pending.mapped();
  }
  if (site.resolved.any()) {
    resolving[this] = site.resolved;
    site_at(bridge_return_address()).follows_resolver = true;
  }
}

// Code that was translated before it became a site has to be translated again.
ProbeSite& ProbeSites::site_at(Address pc) {
  const auto [site, is_new] = sites_.try_emplace(modules_.place_in_file(pc));
  if (is_new && (bridge_protection(pc) & PROT_EXEC) != 0) bridge_invalidate_code(pc, 1);
  return site->second;
}

}  // namespace braid::runtime
