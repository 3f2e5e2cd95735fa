// An *endpoint* is what --socket names: a transport, and a port or a path.
#pragma once

#include <span>
#include <vector>

#include <braid/emulator/kernel/sockets/socket_address.hpp>

namespace braid::runtime {

class Runtime;

namespace endpoints {

// That of a socket of this type with this address.
[[nodiscard]] protocol::Endpoint at(const SocketAddress& address, int type, const Runtime& runtime);
[[nodiscard]] bool matches(const protocol::Endpoint& endpoint, const SocketAddress& address,
                           int type, const Runtime& runtime);
[[nodiscard]] bool is_unix(const protocol::Endpoint& endpoint);
[[nodiscard]] bool has_connections(const protocol::Endpoint& endpoint);

// Unless the list has it already.
void add(protocol::Endpoints& list, const protocol::Endpoint& endpoint);

// Those among which only the user can choose.
[[nodiscard]] std::vector<protocol::Endpoint> likeliest(
    std::span<const protocol::Endpoint> offered);

// The address from which datagrams come to a Unix socket.
[[nodiscard]] SocketAddress unix_peer();

}  // namespace endpoints
}  // namespace braid::runtime
