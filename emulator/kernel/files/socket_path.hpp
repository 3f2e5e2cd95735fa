// The path of a Unix socket, in the calls that take an address.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

// Whether the call gives an address at which there may be a process, and not only the kernel.
[[nodiscard]] bool names_peer(const Syscall& call);

// Empty unless the address is a file's.
[[nodiscard]] std::string socket_path(const Syscall& call);

// An abstract address as /proc/net/unix shows it, with "@" for each zero. Otherwise it is empty.
[[nodiscard]] std::string abstract_socket_name(const Syscall& call);

// Fails if the path is too long for an address.
[[nodiscard]] bool substitute_socket_path(Syscall& call, const std::string& path);

}  // namespace braid::runtime
