#include <braid/emulator/kernel/sockets/endpoints.hpp>

#include <filesystem>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime::endpoints {
namespace {

namespace fs = std::filesystem;
using protocol::Endpoint;
using Transport = SocketEndpoint::Transport;

Transport transport_of(const SocketAddress& address, int type) {
  if (address.is_ip()) return type == SOCK_STREAM ? Transport::tcp : Transport::udp;
  if (type == SOCK_STREAM) return Transport::unix_stream;
  return type == SOCK_DGRAM ? Transport::unix_datagram : Transport::unix_packets;
}

// /var/run is a link to /run.
fs::path without_links(const fs::path& path) {
  std::error_code unreadable;
  return fs::weakly_canonical(path, unreadable);
}

}  // namespace

Endpoint at(const SocketAddress& address, int type, const Runtime& runtime) {
  Endpoint endpoint{transport_of(address, type), address.port(), false, {}};
  std::string text = address.concrete().text();
  if (!address.is_ip() && !text.starts_with('@')) {
    text = std::string(runtime.paths.for_guest(PathAt{AT_FDCWD, text.c_str()}.absolute()));
  }
  endpoint.address.set(text);
  return endpoint;
}

bool matches(const Endpoint& endpoint, const SocketAddress& address, int type,
             const Runtime& runtime) {
  if (!is_unix(endpoint)) {
    return address.is_ip() && address.port() == endpoint.port &&
           transport_of(address, type) == endpoint.transport;
  }
  if (address.family() != AF_UNIX || address.text().empty()) return false;
  const std::string_view wanted = endpoint.address.get();
  if (wanted == address.text()) return true;
  const fs::path start = runtime.config.containment.working_directory.get();
  return without_links(start / wanted) == without_links(at(address, type, runtime).address.get());
}

bool is_unix(const Endpoint& endpoint) { return endpoint.transport >= Transport::unix_stream; }

bool has_connections(const Endpoint& endpoint) {
  return endpoint.transport != Transport::udp && endpoint.transport != Transport::unix_datagram;
}

void add(protocol::Endpoints& list, const Endpoint& endpoint) {
  const auto is_same = [&](const Endpoint& other) {
    return other.transport == endpoint.transport && other.port == endpoint.port &&
           (!is_unix(other) || other.address.get() == endpoint.address.get());
  };
  if (std::ranges::any_of(list.filled(), is_same)) return;
  if (Endpoint* place = list.claim()) *place = endpoint;
}

// Beside a port, a Unix socket is for the server's administrator. Where one port has both TCP and
// UDP, as in DNS and SIP, UDP is the usual way in, and a seed needs no framing for it.
std::vector<Endpoint> likeliest(std::span<const Endpoint> offered) {
  const bool has_port = !std::ranges::all_of(offered, is_unix);
  std::vector<Endpoint> best;
  for (const Endpoint& each : offered) {
    const bool has_twin = std::ranges::any_of(offered, [&](const Endpoint& other) {
      return each.transport == Transport::tcp && other.transport == Transport::udp &&
             other.port == each.port;
    });
    if (is_unix(each) ? !has_port : !has_twin) best.push_back(each);
  }
  return best;
}

SocketAddress unix_peer() {
  SocketAddress address = SocketAddress::from(bytes_in(sockaddr_un{AF_UNIX, "\0peer"}));
  return SocketAddress::from(address.bytes().first(sizeof(sa_family_t) + 5));
}

}  // namespace braid::runtime::endpoints
