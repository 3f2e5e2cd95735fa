// Leads an indirect jump to its pad. The slot is the low half-word of the target plus the site's
// salt, so a pad that finds its own target has its own site too. Pads that share a slot pass the
// jump on from one to the next, and the last to the translator.
#pragma once

#include <vector>

#include <braid/emulator/native/code_buffer.hpp>
#include <braid/emulator/native/fragment.hpp>

namespace braid::runtime::native {

class JumpTable {
 public:
  explicit JumpTable(CodeBuffer& buffer);

  // From the host's FS.
  [[nodiscard]] std::int32_t offset() const;

  void insert(Address target, std::uint16_t salt, const Pad& pad);

  // Both ends are included.
  void forget(Address first_target, Address last_target);

 private:
  struct Entry {
    Address target;
    Code* slot;
    Code fragment;
    Jump otherwise;
  };

  static void link(const Entry& entry);

  CodeBuffer::Table& slots_;
  Code missed_;
  std::vector<Entry> entries_;
};

}  // namespace braid::runtime::native
