// The part of vfork that programs rely on. QEMU makes it a plain fork, but posix_spawn learns that
// the program could not be started from what the child writes to the parent's stack. So the parent
// waits for the child, and if that exits without executing anything, gets its view of the stack.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

class Vfork {
 public:
  // Makes the call. Returns in the parent once the child has executed a program or has ended.
  Result call(const Syscall& call);

  // In any process. They do nothing unless it is the child of a vfork.
  void before_execute();
  void before_exit();

 private:
  struct Handover;

  void release_parent();

  Handover* to_parent_ = nullptr;
};

}  // namespace braid::runtime
