// Files under /proc and /dev that belong to the guest itself.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

// Whether the path could lead to a setting of a process or a thread, such as its name.
[[nodiscard]] bool may_be_setting(std::string_view path);

// These take a path without links.
[[nodiscard]] bool is_own_setting(std::string_view path);
[[nodiscard]] bool is_own_terminal(std::string_view path);

// Whether the descriptor is the other end of a pseudo-terminal that the run has not made.
[[nodiscard]] bool is_foreign_terminal(int fd);

// The kernel's rules open up all of /dev/pts, and leave the rest to the runtime. So the calling
// thread has to give that folder up before it executes a program that has no runtime.
[[nodiscard]] bool give_up_terminals();

// Answers an `open` of /proc/self/environ, which would otherwise show the emulator's variables.
[[nodiscard]] Answer open_environment(const Syscall& call);

}  // namespace braid::runtime
