#include <braid/emulator/tracer/modes/code_map.hpp>

#include <filesystem>

#include <braid/binary/elf/elf_file.hpp>
#include <braid/emulator/instrument/modules.hpp>

namespace braid::runtime::tracer {

void CodeMap::note_mapped(Pages pages, int fd, std::uint64_t offset) {
  std::error_code no_proc;
  const std::string path =
      fd < 0 ? "" : std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd), no_proc);
  // A library that every run loads anew keeps its translations, and so what is known of it.
  if (std::ranges::any_of(modules_, [&](const Module& old) {
        return old.code.start == pages.start && old.offset == offset && old.path == path;
      })) {
    return;
  }
  std::erase_if(modules_, [&](const Module& old) { return !(old.code & pages).empty(); });
  std::erase_if(indirect_, [&](const Indirect& old) { return pages.contains(old.resolver); });
  by_address_.erase(by_address_.lower_bound(pages.start), by_address_.lower_bound(pages.end));
  if (!path.empty()) modules_.push_back({pages, path, offset});
}

void CodeMap::forget_mappings() {
  modules_.clear();
  indirect_.clear();
  by_address_.clear();
}

const Function* CodeMap::function_at(Address pc) {
  // A module is scanned only once its code runs. Before that, the loader may not have filled its
  // slots.
  const bool in_new_module = std::ranges::any_of(
      modules_, [&](const Module& module) { return !module.scanned && module.code.contains(pc); });
  if (in_new_module) scan_new_modules();
  const auto found = by_address_.find(pc);
  return found != by_address_.end() ? found->second : nullptr;
}

bool CodeMap::is_quiet(Address pc) {
  return std::ranges::any_of(
      modules_, [&](const Module& module) { return module.quiet && module.code.contains(pc); });
}

bool CodeMap::is_named_quiet(const auto& matches) {
  bool any = false;
  for (protocol::QuietName& each : quiet_.filled()) {
    if (matches(each.name.get())) any = each.matched = true;
  }
  return any;
}

const Function* CodeMap::function_named(std::string_view name) {
  std::optional<Function> function = library_function(name);
  if (is_named_quiet([&](std::string_view quiet) { return quiet == name; })) function = Function{};
  return function ? &by_name_.emplace(name, *function).first->second : nullptr;
}

void CodeMap::scan_new_modules() {
  for (Module& module : modules_) {
    if (!module.scanned) find_functions(module);
  }
  for (Module& module : modules_) {
    if (!std::exchange(module.scanned, true)) follow_slots(module);
  }
}

void CodeMap::find_functions(Module& module) {
  const std::string name = std::filesystem::path(module.path).filename();
  // The loader of musl is its C library too.
  module.quiet = is_named_quiet([&](std::string_view quiet) { return abbreviates(quiet, name); }) ||
                 (is_loader(name) && !name.starts_with("ld-musl"));

  const binary::ElfFile file(module.path);
  const std::optional<Address> start = file.address_of_code_mapping(module.offset);
  if (!start) return;
  for (const binary::Symbol& symbol : file.function_symbols()) {
    const Address address = module.code.start + (symbol.address - *start);
    const Function* function = function_named(symbol.name);
    if (function == nullptr || !module.code.contains(address)) continue;
    if (symbol.is_indirect) {
      indirect_.push_back({std::string(symbol.name), address, module.code, function});
    } else {
      by_address_[address] = function;
    }
  }
}

void CodeMap::follow_slots(const Module& module) {
  const binary::ElfFile file(module.path);
  const std::optional<Address> start = file.address_of_code_mapping(module.offset);
  if (!start) return;
  const Address bias = module.code.start - *start;
  // The types of relocation differ from CPU to CPU, and need not be known. A slot's symbol or
  // resolver says whether it is of interest, and its value says whether it has been set.
  for (const binary::Relocation& slot : file.relocations()) {
    for (const Indirect& each : indirect_) {
      if (slot.symbol.empty() ? bridge_code_address(slot.addend) + bias != each.resolver
                              : slot.symbol != each.name || slot.addend != 0) {
        continue;
      }
      const Address target = bridge_code_address(load_word(slot.address + bias).value_or(0));
      if (each.home.contains(target) && target != each.resolver)
        by_address_[target] = each.function;
    }
  }
}

}  // namespace braid::runtime::tracer
