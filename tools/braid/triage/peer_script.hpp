// Repeats a conversation with a native server or client on a machine without Braid.
#pragma once

#include <string>

#include <braid/base/records/finding.hpp>
#include <braid/base/records/socket_endpoint.hpp>

namespace braid {

// The start of a line for a POSIX shell, to be followed by an input's file and a command. It runs
// the command in a network namespace, plays the messages to it from Python, and exits as it does.
[[nodiscard]] std::string peer_script(const SocketEndpoint& endpoint, FindingKind kind);

}  // namespace braid
