// The guest's network interfaces, which are the same on every machine: `lo`, and `eth0` with
// 10.0.2.15/24 and fd00::15/64. Programs ask for them through netlink, or with ioctl.
#pragma once

#include <vector>

#include <braid/emulator/kernel/sockets/socket_address.hpp>
#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime::interfaces {

// The index of the interface that has this host's address, or 0.
[[nodiscard]] int index_of(const SocketAddress& address);

// The address from which the guest would send to that one.
[[nodiscard]] SocketAddress source_for(const SocketAddress& destination);

// The datagrams with which the kernel would answer one on a NETLINK_ROUTE socket.
[[nodiscard]] std::vector<Bytes> answer_netlink(ByteView requests, std::uint32_t port);

// For SIOCGIFCONF and the like.
[[nodiscard]] bool is_request(int request);
[[nodiscard]] Result ioctl(const Syscall& call);

}  // namespace braid::runtime::interfaces
