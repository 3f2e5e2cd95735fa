#include <braid/emulator/kernel/processes/vfork.hpp>

#include <utility>

namespace braid::runtime {
namespace {

using StackChanges = protocol::ProcessTable::StackChanges;

ProcessRecord* waiting_parent(const ProcessTree& tree) {
  ProcessRecord* parent = tree.find(tree.own().parent);
  return parent != nullptr && parent->vfork_child == tree.own().id ? parent : nullptr;
}

}  // namespace

// It keeps the frames that a child can be expected to know of: its caller's, and a few above.
void Vfork::start_child(Address parent_stack) {
  stack_ = parent_stack;
  const Buffer frames{stack_, stack_ != 0 ? sizeof(StackChanges::flipped_bits) : 0};
  before_.assign(host_bytes(stack_), host_bytes(stack_) + frames.accessible(PROT_WRITE));
}

void Vfork::before_execute(const ProcessTree& tree) {
  before_.clear();
  if (ProcessRecord* parent = waiting_parent(tree)) {
    parent->vfork_child = 0;
    parent->needs.runnable = true;
  }
}

void Vfork::before_exit(const ProcessTree& tree) const {
  const ProcessRecord* parent = waiting_parent(tree);
  if (parent == nullptr || !bridge_can_access(stack_, before_.size(), PROT_READ)) return;
  StackChanges& changes = tree.table().stack_changes;
  changes = {parent->id, stack_, {}};
  std::ranges::transform(before_, std::span(host_bytes(stack_), before_.size()),
                         changes.flipped_bits.begin(), std::bit_xor<std::uint8_t>());
}

void Vfork::take_changes(const ProcessTree& tree) {
  StackChanges& changes = tree.table().stack_changes;
  if (changes.parent != tree.own().id) return;
  changes.parent = 0;
  for (Address at = changes.start; const std::uint8_t bits : changes.flipped_bits) {
    if (bits != 0 && bridge_can_access(at, 1, PROT_WRITE)) *host_bytes(at) ^= bits;
    ++at;
  }
}

}  // namespace braid::runtime
