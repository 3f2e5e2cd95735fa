// The part of vfork that programs rely on. QEMU makes it a plain fork, but posix_spawn learns that
// the program could not be started from what the child writes to the parent's stack. So the parent
// waits for the child, and if that exits without executing anything, gets its changes to the stack.
#pragma once

#include <braid/emulator/kernel/processes/process_tree.hpp>

namespace braid::runtime {

class Vfork {
 public:
  // In any new child. `parent_stack` is the stack pointer at the call, or 0 after a fork.
  void start_child(Address parent_stack);

  // In any process. They do nothing unless it is the child of a vfork.
  void before_execute(const ProcessTree& tree);
  void before_exit(const ProcessTree& tree) const;

  // Whenever a process gets the turn.
  static void take_changes(const ProcessTree& tree);

 private:
  Address stack_ = 0;
  Bytes before_;
};

}  // namespace braid::runtime
