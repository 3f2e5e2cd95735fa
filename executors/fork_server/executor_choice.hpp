// Decides which executor runs a program, for `braid fuzz` and for every command that replays.
#pragma once

#include <braid/executors/fork_server/afl_program.hpp>

namespace braid::executor_support {

enum class ExecutorKind : bool { emulator, fork_server };

// A fork server is faster, so it is used unless the caller `needs_emulator`, as for -Q. Throws
// UsageError if there is no such program.
[[nodiscard]] inline ExecutorKind choose_executor(const Target& target, bool needs_emulator) {
  return has_fork_server(target) && !needs_emulator ? ExecutorKind::fork_server
                                                    : ExecutorKind::emulator;
}

}  // namespace braid::executor_support
