#include <braid/emulator/kernel/sockets/socket_options.hpp>

#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>

#include <braid/emulator/kernel/identity.hpp>
#include <braid/emulator/kernel/sockets/socket.hpp>

namespace braid::runtime {
namespace {

constexpr int largest_packet = 65535;

Bytes option_value(const auto& value, auto... fields) {
  const auto ordered = guest_order(value, fields...);
  return {bytes_in(ordered).begin(), bytes_in(ordered).end()};
}

bool has_level(const Socket& socket, int level) {
  if (level == SOL_SOCKET) return true;
  if (socket.family == AF_NETLINK) return level == SOL_NETLINK;
  return socket.family != AF_UNIX &&
         (level == IPPROTO_IP || (level == IPPROTO_IPV6 && socket.family == AF_INET6) ||
          level == (socket.type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP));
}

Bytes tcp_information(const Socket& socket) {
  tcp_info information{};
  information.tcpi_state = socket.stage == Socket::Stage::listening ? TCP_LISTEN : TCP_CLOSE;
  if (socket.is_connected()) {
    information.tcpi_state = socket.input.is_closed ? TCP_CLOSE_WAIT : TCP_ESTABLISHED;
  }
  information.tcpi_snd_mss = information.tcpi_rcv_mss = largest_packet / 2;
  information.tcpi_pmtu = largest_packet;
  information.tcpi_snd_cwnd = 10;
  information.tcpi_rtt = 50;
  return option_value(information, &tcp_info::tcpi_snd_mss, &tcp_info::tcpi_rcv_mss,
                      &tcp_info::tcpi_pmtu, &tcp_info::tcpi_snd_cwnd, &tcp_info::tcpi_rtt);
}

std::optional<Bytes> socket_default(const Socket& socket, int name) {
  switch (name) {
    case SO_TYPE:
      return option_value(bridge_for_guest(bridge_socket_types, socket.type));
    case SO_DOMAIN:
      return option_value(socket.family);
    case SO_PROTOCOL:
      if (!socket.local.is_ip()) return option_value(0);
      return option_value(int{socket.type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP});
    case SO_ACCEPTCONN:
      return option_value(socket.stage == Socket::Stage::listening ? 1 : 0);
    case SO_SNDBUF:
    case SO_RCVBUF:
      return option_value(212'992);
    case SO_SNDLOWAT:
    case SO_RCVLOWAT:
      return option_value(1);
    case SO_PEERCRED:
      return option_value(ucred{Identity::guest_parent_pid, geteuid(), getegid()}, &ucred::pid,
                          &ucred::uid, &ucred::gid);
    case SO_LINGER:
      return Bytes(sizeof(linger));
    case SO_RCVTIMEO_OLD:
    case SO_SNDTIMEO_OLD:
      return Bytes(2 * std::size_t{bridge_word_size});
    case SO_RCVTIMEO_NEW:
    case SO_SNDTIMEO_NEW:
      return Bytes(sizeof(timeval));
    case SO_BINDTODEVICE:
    case SO_PEERGROUPS:
      return Bytes();
    case SO_PEERSEC:
      return std::nullopt;
    default:
      return option_value(0);
  }
}

// Nothing for an option that there is not.
std::optional<Bytes> default_of(const Socket& socket, int level, int name) {
  constexpr int first_of_netfilter = 64;  // Such as SO_ORIGINAL_DST.
  const auto is = [&](int its_level, int its_name) {
    return level == its_level && name == its_name;
  };
  if (level == SOL_SOCKET) return socket_default(socket, name);
  if (level == IPPROTO_IP && name >= first_of_netfilter) return std::nullopt;
  if (is(IPPROTO_TCP, TCP_INFO)) return tcp_information(socket);
  if (is(IPPROTO_TCP, TCP_MAXSEG)) return option_value(largest_packet / 2);
  if (is(IPPROTO_TCP, TCP_CONGESTION)) return option_value(std::to_array("cubic"));
  if (is(IPPROTO_IP, IP_OPTIONS)) return Bytes();
  if (is(IPPROTO_IP, IP_TTL) || is(IPPROTO_IPV6, IPV6_UNICAST_HOPS)) return option_value(IPDEFTTL);
  if (is(IPPROTO_IP, IP_MTU) || is(IPPROTO_IPV6, IPV6_MTU)) return option_value(largest_packet);
  return option_value(0);
}

}  // namespace

// When there is no room, it takes the last one's place. Those that matter are set early.
void SocketOptions::set(int level, int name, ByteView value) {
  Option* const place =
      std::find_if(options_.begin(), options_.end() - 1, [&](const Option& option) {
        return option.size == 0 || (option.level == level && option.name == name);
      });
  value = value.first(std::min(value.size(), place->value.size()));
  *place = {level, name, static_cast<std::uint8_t>(std::max<std::size_t>(value.size(), 1)), {}};
  std::ranges::copy(value, place->value.begin());
}

std::optional<ByteView> SocketOptions::get(int level, int name) const {
  for (const Option& option : options_) {
    if (option.size == 0 || option.level != level || option.name != name) continue;
    return ByteView(option.value).first(std::min<std::size_t>(option.size, option.value.size()));
  }
  return std::nullopt;
}

bool SocketOptions::is_on(int level, int name) const {
  return std::ranges::any_of(get(level, name).value_or(ByteView()),
                             [](auto byte) { return byte != 0; });
}

// The value is a timeval, whose two fields have 32 or 64 bits.
std::optional<Duration> SocketOptions::receive_timeout() const {
  const int name = get(SOL_SOCKET, SO_RCVTIMEO_NEW) ? SO_RCVTIMEO_NEW : SO_RCVTIMEO_OLD;
  if (!is_on(SOL_SOCKET, name)) return std::nullopt;
  const ByteView value = *get(SOL_SOCKET, name);
  std::array<std::uint32_t, 4> words{};
  std::memcpy(words.data(), value.data(), value.size());
  words = guest_order(words);
  const bool is_wide = value.size() == sizeof words;
  const std::size_t low = is_wide && bridge_big_endian ? 1 : 0;
  return std::chrono::seconds(words[low]) +
         std::chrono::microseconds(words[low + (is_wide ? 2 : 1)]);
}

Result set_option(Socket& socket, const Syscall& call) {
  const int level = call.int_arg(1);
  const int name = call.int_arg(2);
  if (call.int_arg(4) < 0) return -EINVAL;
  const auto size = static_cast<std::size_t>(call.int_arg(4));
  if (size > 0 && !bridge_can_access(call.args[3], size, PROT_READ)) return -EFAULT;
  if (!has_level(socket, level)) return socket.family == AF_UNIX ? -EOPNOTSUPP : -ENOPROTOOPT;
  // A program that got these would leave its encryption, or its datagrams' bounds, to the kernel.
  if ((level == IPPROTO_TCP && name == TCP_ULP) || level == IPPROTO_UDP) return -ENOPROTOOPT;
  socket.options.set(level, name, {host_bytes(call.args[3]), size});
  return 0;
}

Result get_option(const Socket& socket, const Syscall& call) {
  const int level = call.int_arg(1);
  const int name = call.int_arg(2);
  const std::optional<int> room = load_guest<int>(call.args[4]);
  if (!room) return -EFAULT;
  if (*room < 0) return -EINVAL;
  if (!has_level(socket, level)) return -EOPNOTSUPP;
  const std::optional<Bytes> usual = default_of(socket, level, name);
  if (!usual || level == IPPROTO_UDP) return -ENOPROTOOPT;
  ByteView value = socket.options.get(level, name).value_or(*usual);
  value = value.first(std::min(value.size(), static_cast<std::size_t>(*room)));
  const bool stored = (value.empty() || write_guest(call.args[3], value)) &&
                      store_guest(call.args[4], static_cast<socklen_t>(value.size()));
  return stored ? 0 : -EFAULT;
}

}  // namespace braid::runtime
