#include <braid/emulator/kernel/sockets/socket_address.hpp>

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <netinet/in.h>

namespace braid::runtime {
namespace {

constexpr std::array<std::uint8_t, 12> mapped_prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

}  // namespace

SocketAddress SocketAddress::from(ByteView bytes) {
  SocketAddress address;
  bytes = bytes.first(std::min(bytes.size(), address.bytes_.size()));
  std::ranges::copy(bytes, address.bytes_.begin());
  address.size_ = static_cast<std::uint8_t>(bytes.size());
  return address;
}

SocketAddress SocketAddress::unbound(int family) {
  SocketAddress address = from(bytes_in(static_cast<sa_family_t>(family)));
  if (family == AF_INET) address.size_ = sizeof(sockaddr_in);
  if (family == AF_INET6) address.size_ = sizeof(sockaddr_in6);
  if (family == AF_NETLINK) address.size_ = sizeof(sockaddr_nl);
  return address;
}

SocketAddress SocketAddress::loopback(int family, std::uint16_t port) {
  if (family == AF_INET6) {
    return from(bytes_in(sockaddr_in6{AF_INET6, htons(port), 0, in6addr_loopback, 0}));
  }
  return from(bytes_in(sockaddr_in{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}));
}

// Ports and hosts are in the network's order anyway.
SocketAddress SocketAddress::reordered(int family) const {
  SocketAddress address = *this;
  const auto reverse = [&](std::size_t offset, std::size_t size) {
    if (bridge_big_endian) std::ranges::reverse(std::span(address.bytes_).subspan(offset, size));
  };
  reverse(0, sizeof(sa_family_t));
  if (family == AF_INET6) reverse(offsetof(sockaddr_in6, sin6_scope_id), 4);
  if (family == AF_NETLINK) reverse(offsetof(sockaddr_nl, nl_pid), 4);
  if (family == AF_NETLINK) reverse(offsetof(sockaddr_nl, nl_groups), 4);
  return address;
}

Result SocketAddress::load(Address from_guest, std::uint64_t size) {
  size = static_cast<std::uint32_t>(size);
  if (size < sizeof(sa_family_t) || size > sizeof(sockaddr_storage)) return -EINVAL;
  if (!bridge_can_access(from_guest, size, PROT_READ)) return -EFAULT;
  *this = from({host_bytes(from_guest), size}).reordered(*load_guest<sa_family_t>(from_guest));
  if (is_ip() && is_complete()) size_ = unbound(family()).size_;
  // A path ends at its first zero.
  if (family() == AF_UNIX && bytes_[sizeof(sa_family_t)] != 0) {
    size_ = static_cast<std::uint8_t>(sizeof(sa_family_t) + text().size() + 1);
  }
  return 0;
}

Result SocketAddress::store(Address to, Address size_at) const {
  const std::optional<int> room = load_guest<int>(size_at);
  if (!room) return -EFAULT;
  if (*room < 0) return -EINVAL;
  const SocketAddress guest = for_guest();
  const ByteView part =
      guest.bytes().first(std::min(bytes().size(), static_cast<std::size_t>(*room)));
  const bool stored = (part.empty() || write_guest(to, part)) &&
                      store_guest(size_at, static_cast<socklen_t>(bytes().size()));
  return stored ? 0 : -EFAULT;
}

// The first form of sockaddr_in6 had no scope.
bool SocketAddress::is_complete() const {
  return size_ >=
         (family() == AF_INET6 ? offsetof(sockaddr_in6, sin6_scope_id) : unbound(family()).size_);
}

std::uint16_t SocketAddress::port() const {
  return is_ip() ? static_cast<std::uint16_t>(bytes_[2] << 8 | bytes_[3]) : 0;
}

SocketAddress SocketAddress::with_port(std::uint16_t port) const {
  SocketAddress address = *this;
  if (is_ip()) std::ranges::copy(bytes_in(htons(port)), &address.bytes_[2]);
  return address;
}

ByteView SocketAddress::host() const {
  if (family() != AF_INET6) return ByteView(bytes_).subspan(offsetof(sockaddr_in, sin_addr), 4);
  const ByteView all = ByteView(bytes_).subspan(offsetof(sockaddr_in6, sin6_addr), 16);
  return std::ranges::equal(all.first(mapped_prefix.size()), mapped_prefix) ? all.last(4) : all;
}

bool SocketAddress::is_wildcard() const {
  return is_ip() && std::ranges::all_of(host(), [](auto byte) { return byte == 0; });
}

bool SocketAddress::is_loopback() const {
  if (host().size() == 4) return is_ip() && host()[0] == IN_LOOPBACKNET;
  return std::ranges::equal(host(), bytes_in(in6addr_loopback));
}

bool SocketAddress::is_group() const {
  constexpr std::uint8_t first_multicast = 224;
  if (host().size() == 4) return is_ip() && (host()[0] >= first_multicast || host()[3] == 0xff);
  return host()[0] == 0xff;
}

SocketAddress SocketAddress::concrete() const {
  if (!is_wildcard()) return *this;
  return loopback(host().size() == 4 ? AF_INET : AF_INET6, port()).in_family(family());
}

SocketAddress SocketAddress::in_family(int wanted) const {
  if (wanted == family() || !is_ip() || host().size() != 4) return *this;
  SocketAddress address = unbound(wanted).with_port(port());
  std::uint8_t* place = &address.bytes_[offsetof(sockaddr_in, sin_addr)];
  if (wanted == AF_INET6) {
    place =
        std::ranges::copy(mapped_prefix, &address.bytes_[offsetof(sockaddr_in6, sin6_addr)]).out;
  }
  std::ranges::copy(host(), place);
  return address;
}

std::string SocketAddress::text() const {
  if (is_ip()) {
    std::array<char, INET6_ADDRSTRLEN> numeric{};
    inet_ntop(host().size() == 4 ? AF_INET : AF_INET6, host().data(), numeric.data(),
              numeric.size());
    return numeric.data();
  }
  if (family() != AF_UNIX || size_ <= sizeof(sa_family_t)) return {};
  std::string name(text_of(bytes().subspan(sizeof(sa_family_t))));
  if (name[0] == '\0') name[0] = '@';
  return name.substr(0, name.find('\0'));
}

bool SocketAddress::is_same(const SocketAddress& other) const {
  if (!is_ip() || !other.is_ip()) return family() == other.family() && text() == other.text();
  return port() == other.port() && std::ranges::equal(host(), other.host());
}

}  // namespace braid::runtime
