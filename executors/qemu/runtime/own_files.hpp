// Files under /proc and /dev that belong to the guest itself.
#pragma once

#include <braid/executors/qemu/runtime/syscall_table.hpp>

namespace braid::runtime {

// Whether the path could lead to a setting of a process or a thread, such as its name.
[[nodiscard]] bool may_be_setting(std::string_view path);

// These take a path without links.
[[nodiscard]] bool is_own_setting(std::string_view path);
[[nodiscard]] bool is_own_terminal(std::string_view path);

// Answers an `open` of /proc/self/environ, which would otherwise show the emulator's variables.
[[nodiscard]] Answer open_environment(const Syscall& call, const Traits& traits);

}  // namespace braid::runtime
