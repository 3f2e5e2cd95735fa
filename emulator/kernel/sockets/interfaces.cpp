#include <braid/emulator/kernel/sockets/interfaces.hpp>

#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/in.h>

#include <bit>
#include <string_view>
#include <utility>

namespace braid::runtime::interfaces {
namespace {

using Host4 = std::array<std::uint8_t, 4>;
using Host6 = std::array<std::uint8_t, 16>;

struct Interface {
  int index;
  std::string_view name;
  unsigned flags;
  std::uint16_t hardware_type;
  std::array<std::uint8_t, 6> hardware;
  int largest_packet;
  Host4 host;
  Host4 mask;
  Host4 broadcast;
  std::uint8_t prefix;
  Host6 host6;
  std::uint8_t prefix6;
};

// clang-format off
constexpr std::array<Interface, 2> all = {{
    {1, "lo", IFF_UP | IFF_RUNNING | IFF_LOOPBACK, ARPHRD_LOOPBACK, {}, 65536,
     {127, 0, 0, 1}, {255, 0, 0, 0}, {}, 8,
     {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, 128},
    {2, "eth0", IFF_UP | IFF_RUNNING | IFF_BROADCAST | IFF_MULTICAST, ARPHRD_ETHER,
     {2, 0, 0, 0, 0, 0x15}, 1500,
     {10, 0, 2, 15}, {255, 255, 255, 0}, {10, 0, 2, 255}, 24,
     {0xfd, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x15}, 64}}};
// clang-format on

// Firmware asks for its own names, such as br0, and gives up without them.
const Interface& named(std::string_view name) { return name == all[0].name ? all[0] : all[1]; }

nlmsghdr reordered(nlmsghdr header) {
  return guest_order(header, &nlmsghdr::nlmsg_len, &nlmsghdr::nlmsg_type, &nlmsghdr::nlmsg_flags,
                     &nlmsghdr::nlmsg_seq, &nlmsghdr::nlmsg_pid);
}

// The kernel's messages in one datagram. Bodies and values come in the guest's byte order.
class NetlinkReply {
 public:
  NetlinkReply(const nlmsghdr& request, std::uint32_t port) : request_(request), port_(port) {}

  void begin(std::uint16_t type, ByteView body) {
    start_ = bytes_.size();
    const bool is_one_of_many = is_dump() && type != NLMSG_ERROR;
    const std::uint16_t flags = is_one_of_many ? NLM_F_MULTI : 0;
    append(bytes_in(reordered({0, type, flags, request_.nlmsg_seq, port_})));
    append(body);
  }
  void attribute(std::uint16_t type, ByteView value) {
    const auto length = static_cast<std::uint16_t>(sizeof(rtattr) + value.size());
    append(bytes_in(rtattr{guest_order(length), guest_order(type)}));
    append(value);
  }
  void name(std::uint16_t type, std::string_view text) {
    attribute(type, view_of(std::string(text) + '\0'));
  }

  [[nodiscard]] bool is_dump() const { return asks() && (request_.nlmsg_flags & NLM_F_DUMP) != 0; }
  // The types come in fours: new, delete, get and set.
  [[nodiscard]] bool asks() const { return request_.nlmsg_type % 4 == RTM_GETLINK % 4; }
  [[nodiscard]] Bytes take() { return std::exchange(bytes_, {}); }

 private:
  void append(ByteView part) {
    bytes_.insert(bytes_.end(), part.begin(), part.end());
    bytes_.resize(NLMSG_ALIGN(bytes_.size()));
    const auto length = static_cast<std::uint32_t>(bytes_.size() - start_);
    std::ranges::copy(bytes_in(guest_order(length)), &bytes_[start_]);
  }

  nlmsghdr request_;
  std::uint32_t port_;
  Bytes bytes_;
  std::size_t start_ = 0;  // Of the last message.
};

void describe_link(NetlinkReply& reply, const Interface& link) {
  constexpr unsigned has_carrier = 1 << 16;  // IFF_LOWER_UP.
  constexpr std::uint8_t is_up = 6;          // IF_OPER_UP.
  reply.begin(RTM_NEWLINK, bytes_in(ifinfomsg{AF_UNSPEC, 0, guest_order(link.hardware_type),
                                              guest_order(link.index),
                                              guest_order(link.flags | has_carrier), 0}));
  reply.name(IFLA_IFNAME, link.name);
  reply.attribute(IFLA_MTU, bytes_in(guest_order(link.largest_packet)));
  reply.attribute(IFLA_OPERSTATE, bytes_in(is_up));
  reply.attribute(IFLA_ADDRESS, link.hardware);
}

void describe_address(NetlinkReply& reply, const Interface& link, std::uint8_t family) {
  const bool is_loopback = (link.flags & IFF_LOOPBACK) != 0;
  reply.begin(
      RTM_NEWADDR,
      bytes_in(ifaddrmsg{family, family == AF_INET ? link.prefix : link.prefix6, IFA_F_PERMANENT,
                         static_cast<std::uint8_t>(is_loopback ? RT_SCOPE_HOST : RT_SCOPE_UNIVERSE),
                         guest_order(static_cast<std::uint32_t>(link.index))}));
  if (family == AF_INET6) return reply.attribute(IFA_ADDRESS, link.host6);
  reply.attribute(IFA_ADDRESS, link.host);
  reply.attribute(IFA_LOCAL, link.host);
  if (!is_loopback) reply.attribute(IFA_BROADCAST, link.broadcast);
  reply.name(IFA_LABEL, link.name);
}

// Routes, neighbours and the rest are empty lists.
void describe_all(NetlinkReply& reply, int type, int wanted_family) {
  for (const Interface& link : all) {
    if (type == RTM_GETLINK) describe_link(reply, link);
  }
  for (const std::uint8_t family : {std::uint8_t{AF_INET}, std::uint8_t{AF_INET6}}) {
    if (type != RTM_GETADDR || (wanted_family != AF_UNSPEC && wanted_family != family)) continue;
    for (const Interface& link : all) describe_address(reply, link, family);
  }
}

// A change is acknowledged, and has no effect.
void answer(const nlmsghdr& header, ByteView body, std::uint32_t port, std::vector<Bytes>& out) {
  NetlinkReply reply(header, port);
  const auto finish = [&] {
    if (Bytes datagram = reply.take(); !datagram.empty()) out.push_back(std::move(datagram));
  };
  if (reply.is_dump()) {
    describe_all(reply, header.nlmsg_type, body.empty() ? AF_UNSPEC : body[0]);
    finish();
    reply.begin(NLMSG_DONE, bytes_in(0));
    return finish();
  }
  const bool asks_of_link = header.nlmsg_type == RTM_GETLINK && body.size() >= sizeof(ifinfomsg);
  if (asks_of_link) {
    const ByteView index = body.subspan(offsetof(ifinfomsg, ifi_index), sizeof(int));
    describe_link(reply, all[std::ranges::equal(index, bytes_in(guest_order(1))) ? 0 : 1]);
  }
  finish();
  const int error =
      reply.asks() && !asks_of_link ? bridge_for_guest(bridge_errors, ENETUNREACH) : 0;
  if (error != 0 || (header.nlmsg_flags & NLM_F_ACK) != 0) {
    reply.begin(NLMSG_ERROR, bytes_in(nlmsgerr{guest_order(-error), reordered(header)}));
  }
  finish();
}

SocketAddress as_address(Host4 host) {
  return SocketAddress::from(bytes_in(sockaddr_in{AF_INET, 0, std::bit_cast<in_addr>(host), {}}));
}

// A struct ifconf is a size and a pointer. Each struct ifreq is a name and a union.
Result list(Address configuration) {
  const std::size_t entry_size = IFNAMSIZ + (bridge_word_size == 8 ? 24U : 16U);
  const std::optional<int> room = load_guest<int>(configuration);
  const std::optional<Address> array = load_word(configuration + bridge_word_size);
  if (!room || !array) return -EFAULT;
  int used = 0;
  for (const Interface& link : all) {
    Bytes entry(entry_size);
    std::ranges::copy(link.name, entry.begin());
    std::ranges::copy(as_address(link.host).for_guest().bytes(), &entry[IFNAMSIZ]);
    if (*array != 0 && used + std::ssize(entry) > *room) break;
    if (*array != 0 && !write_guest(*array + static_cast<Address>(used), entry)) return -EFAULT;
    used += static_cast<int>(entry_size);
  }
  return store_guest(configuration, used) ? 0 : -EFAULT;
}

Result give_name(Address request) {
  const int index = load_guest<int>(request + IFNAMSIZ).value_or(0);
  const auto* link = std::ranges::find(all, index, &Interface::index);
  if (link == all.end()) return -ENODEV;
  return write_guest(request, view_of(std::string(link->name) + '\0')) ? 0 : -EFAULT;
}

}  // namespace

int index_of(const SocketAddress& address) {
  if (address.is_loopback() || address.is_wildcard()) return all[0].index;
  const bool is_own = std::ranges::equal(address.host(), all[1].host) ||
                      std::ranges::equal(address.host(), all[1].host6);
  return is_own ? all[1].index : 0;
}

SocketAddress source_for(const SocketAddress& destination) {
  if (!destination.is_ip()) return SocketAddress::unbound(destination.family());
  if (index_of(destination) != 0) return destination.concrete();
  const sockaddr_in6 wide{AF_INET6, 0, 0, std::bit_cast<in6_addr>(all[1].host6), 0};
  if (destination.host().size() == sizeof wide.sin6_addr)
    return SocketAddress::from(bytes_in(wide));
  return as_address(all[1].host).in_family(destination.family());
}

std::vector<Bytes> answer_netlink(ByteView requests, std::uint32_t port) {
  std::vector<Bytes> replies;
  for (nlmsghdr header{}; requests.size() >= sizeof header;) {
    std::memcpy(&header, requests.data(), sizeof header);
    header = reordered(header);
    if (header.nlmsg_len < sizeof header || header.nlmsg_len > requests.size()) break;
    answer(header, requests.first(header.nlmsg_len).subspan(sizeof header), port, replies);
    requests =
        requests.subspan(std::min<std::size_t>(NLMSG_ALIGN(header.nlmsg_len), requests.size()));
  }
  return replies;
}

bool is_request(int request) { return request >= SIOCADDRT && request <= SIOCSIFVLAN; }

Result ioctl(const Syscall& call) {
  const int request = call.int_arg(1);
  if (request == SIOCGIFCONF) return list(call.args[2]);
  if (request == SIOCGIFNAME) return give_name(call.args[2]);
  const auto name = load_guest<std::array<char, IFNAMSIZ>>(call.args[2]);
  if (!name) return -EFAULT;
  const Interface& link = named({name->data(), strnlen(name->data(), name->size())});
  const Address place = call.args[2] + IFNAMSIZ;
  const auto give = [&](auto value) { return store_guest(place, value) ? 0 : -EFAULT; };
  const auto give_address = [&](Host4 host) {
    return write_guest(place, as_address(host).for_guest().bytes()) ? 0 : -EFAULT;
  };
  switch (request) {
    case SIOCGIFINDEX:
      return give(link.index);
    case SIOCGIFFLAGS:
      return give(static_cast<std::uint16_t>(link.flags));
    case SIOCGIFADDR:
    case SIOCGIFDSTADDR:
      return give_address(link.host);
    case SIOCGIFNETMASK:
      return give_address(link.mask);
    case SIOCGIFBRDADDR:
      return give_address(link.broadcast);
    case SIOCGIFMTU:
      return give(link.largest_packet);
    case SIOCGIFMETRIC:
    case SIOCGIFTXQLEN:
      return give(0);
    case SIOCGIFHWADDR: {
      sockaddr hardware{guest_order(link.hardware_type), {}};
      std::memcpy(hardware.sa_data, link.hardware.data(), link.hardware.size());
      return write_guest(place, bytes_in(hardware)) ? 0 : -EFAULT;
    }
    case SIOCGARP:
      return -ENXIO;
    case SIOCSIFFLAGS:
    case SIOCSIFADDR:
    case SIOCSIFNETMASK:
    case SIOCSIFMTU:
    case SIOCSARP:
    case SIOCADDRT:
    case SIOCDELRT:
      return 0;
    default:
      return -EOPNOTSUPP;
  }
}

}  // namespace braid::runtime::interfaces
