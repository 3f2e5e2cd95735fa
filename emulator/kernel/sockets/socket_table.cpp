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
  return &records_.sockets[name.number];
}

Socket* SocketTable::behind(int fd) {
  const std::optional<doorbell::Name> name =
      records_.count > 0 ? doorbells_.name_of(fd) : std::nullopt;
  Socket* const socket = name ? find(*name) : nullptr;
  return socket != nullptr && socket->name.inode == name->inode ? socket : nullptr;
}

// Finding a closed one takes system calls, so that waits until the table is full.
std::optional<std::uint32_t> SocketTable::unused_number() {
  if (records_.count < records_.sockets.size()) return records_.count++;
  for (const Socket& socket : all() | std::views::reverse) {
    if (!socket.is_paired && !is_open(socket)) {
      return static_cast<std::uint32_t>(&socket - records_.sockets.data());
    }
  }
  return std::nullopt;
}

Result SocketTable::open(const Socket& like, int flags) {
  const std::optional<std::uint32_t> number = unused_number();
  if (!number) return -ENFILE;
  int fd = -1;
  const doorbell::Name name = doorbells_.make(*number, flags, fd);
  records_.sockets[*number] = name.inode != 0 ? like : Socket{};
  records_.sockets[*number].name = name;
  return name.inode != 0 ? fd : -errno;
}

Socket* SocketTable::add_paired(const Socket& like, int fd) {
  const std::optional<std::uint32_t> number = unused_number();
  if (!number) return nullptr;
  Socket& socket = records_.sockets[*number] = like;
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
        is_open(socket)) {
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
           is_open(other);
  });
}

std::uint16_t SocketTable::unused_port() {
  constexpr std::uint32_t first = 40'000;
  constexpr std::uint32_t range = 20'000;
  for (;;) {
    const auto port = static_cast<std::uint16_t>(first + records_.ports_used++ % range);
    const auto has_it = [&](const Socket& socket) { return socket.local.port() == port; };
    if (std::ranges::none_of(all(), has_it)) return port;
  }
}

void SocketTable::Records::copy_from(Records& other) {
  count = other.count;
  ports_used = other.ports_used;
  std::ranges::copy(other.used(), sockets.begin());
}

}  // namespace braid::runtime
