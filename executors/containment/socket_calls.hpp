// Keeps a native target's sockets within its network namespace. The namespace holds in IP, netlink
// and abstract Unix names, but not other families, nor a Unix socket's path.
#pragma once

#include <braid/executors/containment/held_call.hpp>

namespace braid::executor_support {

// Whether the call makes a socket, or can name the other end of one.
[[nodiscard]] bool directs_socket(const HeldCall& call);

[[nodiscard]] Verdict keep_socket_within(const HeldCall& call);

}  // namespace braid::executor_support
