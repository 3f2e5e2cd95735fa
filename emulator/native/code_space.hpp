// What has been translated of one program (bridge/programs.h), module by module.
//
// No fragment jumps directly into another module. So when some code changes, only its own module's
// translations have to go.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include <braid/emulator/native/decoder/instruction.hpp>
#include <braid/emulator/native/jump_table.hpp>
#include <braid/emulator/snapshot/page_set.hpp>

namespace braid::runtime::native {

struct Module {
  using Key = std::pair<std::uint64_t, Address>;
  struct Hash {
    std::size_t operator()(Key key) const noexcept { return key.first * 0x9e3779b1 + key.second; }
  };

  std::uint32_t id = 0;
  unsigned times_changed = 0;
  PageSet pages{};  // Those that have been read.

  // Where the guest can go on from an instruction. Null if that is for TCG.
  std::unordered_map<Address, Code> entrances{};
  std::unordered_map<Key, Link, Hash> links{};         // By both ends.
  std::unordered_map<Key, Pad, Hash> pads{};           // By the site's salt and the target.
  std::unordered_map<Address, std::uint32_t> sites{};  // Their numbers in the code space.
};

class CodeSpace {
 public:
  CodeSpace(CodeBuffer& buffer, bool is_watched)
      : watched(is_watched), returns(buffer), jumps(buffer), machine_(buffer.machine()) {}

  // Null if the code there is for TCG.
  [[nodiscard]] Module* module_at(Address pc);

  // The entrances that have been used of late. `code` is to be trusted only if `pc` matches.
  struct Recent {
    Address pc = ~Address{0};
    Code code = nullptr;
  };
  [[nodiscard]] Recent& recent(Address pc) { return recent_[pc % recent_.size()]; }

  // Nothing unless it starts in this module.
  [[nodiscard]] std::optional<Instruction> fetch(Module& module, Address pc);

  [[nodiscard]] std::uint32_t site_number(Module& module, const Transfer& transfer);
  [[nodiscard]] const Site& site(std::uint32_t number) const { return sites_[number]; }
  [[nodiscard]] bool is_almost_out_of_salts() const;

  // Both ends are included. The first returns whether any translations have gone.
  bool invalidate(Address first, Address last);
  void forget_jumps(Address first, Address last);

  const bool watched;  // Its code logs comparisons and calls.
  JumpTable returns;
  JumpTable jumps;  // And calls.

 private:
  [[nodiscard]] bool holds_top_of_stack(Address page) const;
  [[nodiscard]] bool claim(Module& module, Address page);

  const Machine& machine_;
  std::unordered_map<std::uint32_t, Module> modules_;
  std::unordered_map<Address, Module*> by_page_;
  std::array<Recent, 1024> recent_{};
  std::vector<Site> sites_;
  std::uint32_t salts_used_ = 0;
};

}  // namespace braid::runtime::native
