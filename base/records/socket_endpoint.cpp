#include <braid/base/records/socket_endpoint.hpp>

#include <sys/un.h>

#include <charconv>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid {

SocketEndpoint SocketEndpoint::parse(std::string_view name) {
  const std::size_t colon = name.find(':');
  const std::string_view scheme = name.substr(0, colon);
  const std::string_view rest = colon == std::string_view::npos ? "" : name.substr(colon + 1);
  if (scheme == "unix" && !rest.empty()) {
    constexpr std::size_t longest_path = sizeof(sockaddr_un::sun_path);
    if (rest.size() <= longest_path) return {Transport::unix_stream, 0, std::string(rest), false};
    throw UsageError(fmt::format("--socket {}: the path of a Unix socket has at most {} bytes",
                                 quoted(name), longest_path));
  }
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), port);
  if ((scheme != "tcp" && scheme != "udp") || error != std::errc{} || end != rest.end() ||
      port == 0) {
    throw UsageError(fmt::format(
        "--socket takes tcp:PORT, udp:PORT or unix:PATH, with a port from 1 to 65535, not {}",
        quoted(name)));
  }
  return {scheme == "tcp" ? Transport::tcp : Transport::udp, port, {}, false};
}

std::string SocketEndpoint::name() const {
  if (is_unix()) return "unix:" + address;
  return fmt::format("{}:{}", transport == Transport::tcp ? "tcp" : "udp", port);
}

}  // namespace braid
