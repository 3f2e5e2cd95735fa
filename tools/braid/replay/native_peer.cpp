#include "replay/native_peer.hpp"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <system_error>

#include <fmt/core.h>

#include <braid/base/folder_tree.hpp>
#include <braid/base/messages.hpp>
#include <braid/base/process/processes.hpp>

namespace braid {
namespace {

using Transport = SocketEndpoint::Transport;
using Row = std::vector<std::string>;

// These count pauses, of about 10 ms each.
constexpr int pauses_of_quiet = 3;  // The target then counts as waiting.
constexpr int patience = 50;        // For a target that is asleep to read, or to connect again.
constexpr int pauses_at_end = 30;   // A thread or a timer may still be about to act.

int type_of(const SocketEndpoint& endpoint) {
  if (endpoint.transport == Transport::unix_packets) return SOCK_SEQPACKET;
  return endpoint.is_stream() ? SOCK_STREAM : SOCK_DGRAM;
}

std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> resolve(const SocketEndpoint& endpoint) {
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  addrinfo* found = nullptr;
  if (getaddrinfo(address_of(endpoint).c_str(), std::to_string(endpoint.port).c_str(), &hints,
                  &found) != 0) {
    throw std::system_error(EINVAL, std::generic_category(), "cannot use " + endpoint.address);
  }
  return {found, freeaddrinfo};
}

// The rows of /proc/net for the target's sockets with this port at one end. A row has a number, the
// local address, the remote one, the state, and the bytes unsent and unread.
std::vector<Row> sockets_of(const SocketEndpoint& endpoint, const PrivateNetwork& network) {
  const std::string name = endpoint.is_stream() ? "tcp" : "udp";
  const std::string port = fmt::format(":{:04X}", endpoint.port);
  std::vector<Row> rows = network.table(name);
  std::ranges::move(network.table(name + "6"), std::back_inserter(rows));
  std::erase_if(rows, [&](const Row& row) {
    return row.size() < 5 || !row[endpoint.target_is_client ? 2 : 1].ends_with(port);
  });
  return rows;
}

}  // namespace

std::string address_of(const SocketEndpoint& endpoint) {
  return endpoint.address.empty() ? "127.0.0.1" : endpoint.address;
}

std::optional<std::string> NativePeer::obstacle(const SocketEndpoint& endpoint) try {
  if (endpoint.is_unix() && endpoint.target_is_client) {
    return "no network namespace keeps a client from this machine's own Unix sockets";
  }
  const NativePeer trial(endpoint);
  return std::nullopt;
} catch (const std::system_error& error) {
  return error.what();
}

NativePeer::NativePeer(SocketEndpoint endpoint)
    : endpoint_(std::move(endpoint)), network_(endpoint_.address) {
  if (!endpoint_.target_is_client) return;
  const auto address = resolve(endpoint_);
  listener_ = network_.socket(address->ai_family, type_of(endpoint_));
  // A new IPv6 address is not usable at once.
  const int on = 1;
  setsockopt(listener_.get(), IPPROTO_IP, IP_FREEBIND, &on, sizeof on);
  if (bind(listener_.get(), address->ai_addr, address->ai_addrlen) != 0 ||
      (endpoint_.is_stream() && listen(listener_.get(), SOMAXCONN) != 0)) {
    throw std::system_error(errno, std::generic_category(), "cannot listen on " + endpoint_.name());
  }
}

bool NativePeer::converse(ByteView input, Pause pause) {
  pause_ = std::move(pause);
  if (!meet(std::nullopt)) return false;
  for (const messages::Extent message : messages::extents(input)) {
    if (message.size == 0 && endpoint_.is_stream()) continue;
    ++begun_;
    if (is_over_ || (!connection_ && !meet(patience))) break;
    deliver(message.in(input));
    settle();
  }
  ++begun_;
  if (type_of(endpoint_) != SOCK_DGRAM) shutdown(connection_.get(), SHUT_WR);
  settle();
  for (int left = pauses_at_end; left > 0 && this->pause();) --left;
  settle();
  return true;
}

bool NativePeer::pause() {
  is_over_ = is_over_ || !pause_(begun_);
  return !is_over_;
}

// Makes a connection, and lets the target greet.
bool NativePeer::meet(std::optional<int> most_pauses) {
  for (int pauses = 0;; ++pauses) {
    connection_ = endpoint_.target_is_client ? accept_client()
                  : endpoint_.is_unix()      ? connect_to_path()
                                             : connect_to_port();
    if (connection_) break;
    if (pauses == most_pauses || !pause()) return false;
  }
  const int on = 1;
  setsockopt(connection_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  settle();
  return true;
}

UniqueFd NativePeer::accept_client() const {
  if (endpoint_.is_stream()) {
    return UniqueFd(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  }
  sockaddr_storage storage{};
  auto* sender = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  const bool has_sender = recvfrom(listener_.get(), nullptr, 0, 0, sender, &size) >= 0 &&
                          connect(listener_.get(), sender, size) == 0;
  return has_sender ? UniqueFd(fcntl(listener_.get(), F_DUPFD_CLOEXEC, 0)) : UniqueFd();
}

UniqueFd NativePeer::connect_to_port() const {
  if (sockets_of(endpoint_, network_).empty()) return {};
  const auto address = resolve(endpoint_);
  UniqueFd socket = network_.socket(address->ai_family, type_of(endpoint_));
  if (connect(socket.get(), address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS) {
    return {};
  }
  constexpr int handshake_ms = 100;
  pollfd ready{socket.get(), POLLOUT, 0};
  poll(&ready, 1, handshake_ms);
  return ready.revents == POLLOUT ? std::move(socket) : UniqueFd();
}

// A namespace does not hide paths, and another server may be at this one. So it takes the name that
// a socket in the namespace is bound to, and follows it as the target would.
UniqueFd NativePeer::connect_to_path() const {
  namespace fs = std::filesystem;
  constexpr std::size_t name_column = 7;
  const std::vector<Row> rows = network_.table("unix");
  const auto bound = std::ranges::find_if(rows, [&](const Row& row) {
    return row.size() > name_column &&
           fs::path(row[name_column]).filename() == fs::path(endpoint_.address).filename();
  });
  const std::vector<pid_t> members = network_.members();
  if (bound == rows.end() || members.empty()) return {};

  std::string name = (*bound)[name_column];
  UniqueFd file;  // Gives the path a name that is short enough.
  if (name.starts_with('@')) {
    name[0] = '\0';
  } else {
    const std::string path =
        fmt::format("/proc/{}/{}/{}", members.front(), name[0] == '/' ? "root" : "cwd", name);
    file = UniqueFd(open(path.c_str(), O_PATH | O_CLOEXEC));
    name = fmt::format("/proc/self/fd/{}", file.get());
  }
  sockaddr_un address{AF_UNIX, {}};
  const std::size_t size =
      offsetof(sockaddr_un, sun_path) + name.copy(address.sun_path, sizeof address.sun_path);
  UniqueFd socket = network_.socket(AF_UNIX, type_of(endpoint_));
  // This gives it a name, to which a datagram can be answered.
  std::ignore =
      bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address.sun_family);
  const int result =
      connect(socket.get(), reinterpret_cast<sockaddr*>(&address), static_cast<socklen_t>(size));
  return result == 0 ? std::move(socket) : UniqueFd();
}

bool NativePeer::has_unread_bytes() const {
  if (int unsent = 0; ioctl(connection_.get(), SIOCOUTQ, &unsent) == 0 && unsent > 0) return true;
  return !endpoint_.is_unix() &&
         std::ranges::any_of(sockets_of(endpoint_, network_),
                             [](const Row& row) { return !row[4].ends_with(":00000000"); });
}

bool NativePeer::is_busy() const {
  return std::ranges::any_of(network_.members(), [](pid_t member) {
    return std::ranges::any_of(names_in(fmt::format("/proc/{}/task", member)),
                               [](const std::string& thread) {
                                 const ProcessUsage usage = usage_of(std::atoi(thread.c_str()));
                                 return usage.threads > 0 && !usage.blocked;
                               });
  });
}

// Returns whether there were any. Closes the connection if the target has.
bool NativePeer::discard_replies() {
  constexpr int most_reads = 256;  // The target may never stop.
  std::array<char, 1 << 16> reply{};
  int reads = 0;
  for (; connection_ && reads < most_reads; ++reads) {
    const ssize_t size = recv(connection_.get(), reply.data(), reply.size(), 0);
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) break;
    if (size <= 0 && type_of(endpoint_) != SOCK_DGRAM) connection_ = {};
  }
  return reads > 0;
}

void NativePeer::deliver(ByteView message) {
  if (endpoint_.transport == Transport::udp) {
    message = message.first(std::min(message.size(), largest_datagram));
  }
  for (int refusals = 0; connection_ && refusals < patience;) {
    const ssize_t sent = send(connection_.get(), message.data(), message.size(), MSG_NOSIGNAL);
    if (sent == std::ssize(message) || (sent < 0 && errno != EAGAIN) || !pause()) return;
    message = message.subspan(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    refusals = sent < 0 ? refusals + 1 : 0;
    discard_replies();
  }
}

// Waits until the target does.
void NativePeer::settle() {
  for (int quiet = 0, waited = 0; quiet < pauses_of_quiet && pause();) {
    const bool is_active = discard_replies() || is_busy();
    const bool may_yet_read = has_unread_bytes() && (++waited < patience || --spare_pauses_ > 0);
    quiet = is_active || may_yet_read ? 0 : quiet + 1;
  }
}

}  // namespace braid
