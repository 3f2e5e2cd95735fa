#include <braid/emulator/kernel/sockets/socket_table.hpp>

#include <netinet/in.h>

#include <ranges>

namespace braid::runtime {
namespace {

// Whether a socket with that address gets what is sent to this host.
bool takes(const Socket& socket, const SocketAddress& bound, const SocketAddress& host) {
  if (!bound.is_wildcard()) return std::ranges::equal(bound.host(), host.host());
  return bound.host().size() == host.host().size() ||
         (host.host().size() == 4 && socket.family == AF_INET6 &&
          !socket.options.is_on(IPPROTO_IPV6, IPV6_V6ONLY));
}

}  // namespace

Socket* SocketTable::find(doorbell::Name name) {
  if (name.inode == 0 || name.number >= all().size()) return nullptr;
  return &sockets_[name.number];
}

Socket* SocketTable::behind(int fd) {
  const std::optional<doorbell::Name> name = count_ > 0 ? doorbell::name_of(fd) : std::nullopt;
  Socket* const socket = name ? find(*name) : nullptr;
  return socket != nullptr && socket->name.inode == name->inode ? socket : nullptr;
}

// Finding a closed one takes system calls, so that waits until the table is full.
std::optional<std::uint32_t> SocketTable::unused_number() {
  if (count_ < sockets_.size()) return count_++;
  for (const Socket& socket : all() | std::views::reverse) {
    if (!socket.is_paired && !doorbell::is_open(socket.name)) {
      return static_cast<std::uint32_t>(&socket - sockets_.data());
    }
  }
  return std::nullopt;
}

Result SocketTable::open(const Socket& like, int flags) {
  const std::optional<std::uint32_t> number = unused_number();
  if (!number) return -ENFILE;
  int fd = -1;
  const doorbell::Name name = doorbell::make(*number, flags, fd);
  sockets_[*number] = name.inode != 0 ? like : Socket{};
  sockets_[*number].name = name;
  return name.inode != 0 ? fd : -errno;
}

Socket* SocketTable::add_paired(const Socket& like, int fd) {
  const std::optional<std::uint32_t> number = unused_number();
  if (!number) return nullptr;
  Socket& socket = sockets_[*number] = like;
  socket.name = doorbell::give_name(*number, fd);
  socket.stage = Socket::Stage::connected;
  socket.is_paired = true;
  return &socket;
}

Socket* SocketTable::receiver_at(const SocketAddress& address, int type) {
  for (Socket& socket : all() | std::views::reverse) {
    const bool is_there = address.is_ip()
                              ? socket.local.is_ip() && socket.local.port() == address.port() &&
                                    takes(socket, socket.local, address.concrete())
                              : socket.local.is_same(address);
    if (is_there && socket.type == type && (socket.is_offered() || !socket.has_connections()) &&
        doorbell::is_open(socket.name)) {
      return &socket;
    }
  }
  return nullptr;
}

bool SocketTable::is_taken(const SocketAddress& address, const Socket& by_other_than) {
  const Socket& own = by_other_than;
  return std::ranges::any_of(all(), [&](const Socket& other) {
    const auto both_set = [&](int option) {
      return own.options.is_on(SOL_SOCKET, option) && other.options.is_on(SOL_SOCKET, option);
    };
    const bool shares = both_set(SO_REUSEPORT) ||
                        (both_set(SO_REUSEADDR) && other.stage != Socket::Stage::listening);
    return other.is_bound && other.type == own.type && other.local.port() == address.port() &&
           (takes(other, other.local, address) || takes(own, address, other.local)) && !shares &&
           doorbell::is_open(other.name);
  });
}

std::uint16_t SocketTable::unused_port() {
  constexpr std::uint32_t first = 40'000;
  constexpr std::uint32_t range = 20'000;
  for (;;) {
    const auto port = static_cast<std::uint16_t>(first + ports_used_++ % range);
    const auto has_it = [&](const Socket& socket) { return socket.local.port() == port; };
    if (std::ranges::none_of(all(), has_it)) return port;
  }
}

void SocketTable::copy_from(SocketTable& other) {
  count_ = other.count_;
  ports_used_ = other.ports_used_;
  std::ranges::copy(other.all(), sockets_.begin());
}

}  // namespace braid::runtime
