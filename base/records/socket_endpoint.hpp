// The socket on which a server or a client takes its input, and the name that --socket gives it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace braid {

struct SocketEndpoint {
  enum class Transport : std::uint8_t { tcp, udp, unix_stream, unix_datagram, unix_packets };

  Transport transport = Transport::tcp;
  std::uint16_t port = 0;
  // A Unix socket's path, or "@" and its abstract name. For TCP and UDP, the numeric address at
  // which the server is reached, such as "127.0.0.1" or "::1", or empty if that is not yet known.
  std::string address;
  bool target_is_client = false;

  // Reads "tcp:PORT", "udp:PORT" or "unix:PATH". Anything else is a UsageError.
  [[nodiscard]] static SocketEndpoint parse(std::string_view name);

  // What `parse` reads.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] bool is_unix() const { return transport >= Transport::unix_stream; }
  [[nodiscard]] bool is_stream() const {
    return transport == Transport::tcp || transport == Transport::unix_stream;
  }
};

}  // namespace braid
