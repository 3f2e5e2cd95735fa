#include <braid/emulator/native/code_space.hpp>

#include <braid/emulator/bridge/probes.h>

namespace braid::runtime::native {
namespace {

// Beyond this a module is left to TCG, which drops only the pages that change. That suits code
// that the program generates.
constexpr unsigned most_changes = 16;

}  // namespace

// It has to stay writable, since a call may still have to replace its return address.
bool CodeSpace::holds_top_of_stack(Address page) const {
  return Pages::covering(machine_.value_of(Register::rsp), sizeof(Address)).contains(page);
}

// A page beyond the end of a mapped file looks readable, but raises SIGBUS.
bool CodeSpace::claim(Module& module, Address page) {
  if (const auto known = by_page_.find(page); known != by_page_.end())
    return known->second == &module;
  std::uint8_t byte = 0;
  if ((bridge_protection(page) & PROT_EXEC) == 0 || runtime_module_at(page) != module.id ||
      holds_top_of_stack(page) || !bridge_peek(&byte, page, sizeof byte)) {
    return false;
  }
  bridge_protect_code(page);
  module.pages.insert(Pages::covering(page, 1));
  by_page_[page] = &module;
  return true;
}

// A library that has been unloaded keeps its translations, in case it comes back.
Module* CodeSpace::module_at(Address pc) {
  if ((bridge_cached_protection(pc) & PROT_EXEC) == 0) return nullptr;
  if (const auto known = by_page_.find(page_floor(pc)); known != by_page_.end())
    return known->second;
  const std::uint32_t id = runtime_module_at(pc);
  Module& module = modules_.try_emplace(id, id).first->second;
  return module.times_changed <= most_changes && claim(module, page_floor(pc)) ? &module : nullptr;
}

std::optional<Instruction> CodeSpace::fetch(Module& module, Address pc) {
  const Address page = page_floor(pc);
  if (!claim(module, page)) return std::nullopt;
  const Instruction declined{.pc = pc};
  if (runtime_probe_site(pc) != nullptr || runtime_is_panic_site(pc)) return declined;
  const std::size_t in_page = page + page_size - pc;
  if (auto instruction = decode({host_bytes(pc), in_page}, pc)) return instruction;
  if (!claim(module, page + page_size)) return declined;
  return decode({host_bytes(pc), in_page + page_size}, pc);
}

// The factor is odd, so every salt comes once. It spreads the slots of sites with the same target.
std::uint32_t CodeSpace::site_number(Module& module, const Transfer& transfer) {
  const auto [known, is_new] = module.sites.try_emplace(transfer.from, sites_.size());
  if (is_new) {
    const bool is_return = transfer.kind == Transfer::Kind::function_return;
    sites_.push_back({transfer, static_cast<std::uint16_t>(is_return ? 0 : ++salts_used_ * 40503)});
  }
  return known->second;
}

bool CodeSpace::is_almost_out_of_salts() const {
  constexpr std::uint32_t most_in_one_fragment = 1024;
  return salts_used_ + most_in_one_fragment > UINT16_MAX;
}

bool CodeSpace::invalidate(Address first, Address last) {
  bool any = false;
  for (auto& [id, module] : modules_) {
    if (module.pages.within({page_floor(first), page_ceiling(last + 1)}).empty()) continue;
    for (const Pages pages : module.pages.ranges()) {
      forget_jumps(pages.start, pages.end - 1);
      for (Address page = pages.start; page < pages.end; page += page_size) by_page_.erase(page);
    }
    module = {id, module.times_changed + 1};
    any = true;
  }
  return any;
}

void CodeSpace::forget_jumps(Address first, Address last) {
  recent_ = {};
  returns.forget(first, last);
  jumps.forget(first, last);
}

}  // namespace braid::runtime::native
