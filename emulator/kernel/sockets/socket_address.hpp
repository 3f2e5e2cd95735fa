// The address of a socket of any family. Its layout is the same on every CPU, but it is
// kept in the host's byte order.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <string>

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

class SocketAddress {
 public:
  SocketAddress() = default;

  // From a sockaddr_in or the like.
  [[nodiscard]] static SocketAddress from(ByteView bytes);
  // What a socket has before it is bound.
  [[nodiscard]] static SocketAddress unbound(int family);
  [[nodiscard]] static SocketAddress loopback(int family, std::uint16_t port);

  // Both return 0, or the call's failure. `size_at` points to the size of the room, and gets the
  // size of the address.
  [[nodiscard]] Result load(Address from, std::uint64_t size);
  [[nodiscard]] Result store(Address to, Address size_at) const;

  [[nodiscard]] ByteView bytes() const {
    return ByteView(bytes_).first(std::min<std::size_t>(size_, bytes_.size()));
  }
  // A copy whose bytes are as the guest has them.
  [[nodiscard]] SocketAddress for_guest() const { return reordered(family()); }
  [[nodiscard]] int family() const { return bytes_[0] | bytes_[1] << 8; }
  [[nodiscard]] bool is_ip() const { return family() == AF_INET || family() == AF_INET6; }
  [[nodiscard]] bool is_complete() const;

  // These are for IP. A host has 4 bytes, even if it is mapped into IPv6, or else 16.
  [[nodiscard]] std::uint16_t port() const;
  [[nodiscard]] SocketAddress with_port(std::uint16_t port) const;
  [[nodiscard]] ByteView host() const;
  [[nodiscard]] bool is_wildcard() const;
  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] bool is_group() const;  // Multicast, or broadcast.
  // Itself, or loopback in place of the wildcard.
  [[nodiscard]] SocketAddress concrete() const;
  // As a socket of that family sees it.
  [[nodiscard]] SocketAddress in_family(int wanted) const;

  // A numeric host, a path, or "@" and an abstract name.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] bool is_same(const SocketAddress& other) const;

 private:
  [[nodiscard]] SocketAddress reordered(int family) const;

  std::array<std::uint8_t, sizeof(sockaddr_un)> bytes_{};
  std::uint8_t size_ = 0;
};

}  // namespace braid::runtime
