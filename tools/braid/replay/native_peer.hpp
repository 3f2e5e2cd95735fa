// The other party of a native server or client. It delivers an input's messages over a real socket
// in a private network, as nearly as it can in the way that the emulator does.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <braid/base/bytes.hpp>
#include <braid/base/files.hpp>
#include <braid/base/records/socket_endpoint.hpp>

#include "replay/private_network.hpp"

namespace braid {

// The numeric address at which a server of TCP or UDP is reached.
[[nodiscard]] std::string address_of(const SocketEndpoint& endpoint);

class NativePeer {
 public:
  static constexpr std::size_t largest_datagram = 65'507;

  // Waits for a moment, and returns false once the run is over. It is told how many messages have
  // been begun.
  using Pause = std::function<bool(std::size_t begun)>;

  // Why there can be no peer for this socket, if there cannot.
  [[nodiscard]] static std::optional<std::string> obstacle(const SocketEndpoint& endpoint);

  // Make it before the target starts. Throws std::system_error.
  explicit NativePeer(SocketEndpoint endpoint);

  [[nodiscard]] const PrivateNetwork& network() const { return network_; }

  // Returns when the target has dealt with all messages, or when the run is over. Returns false if
  // the target never listened or connected.
  [[nodiscard]] bool converse(ByteView input, Pause pause);

 private:
  [[nodiscard]] bool pause();
  [[nodiscard]] bool meet(std::optional<int> most_pauses);
  [[nodiscard]] UniqueFd accept_client() const;
  [[nodiscard]] UniqueFd connect_to_port() const;
  [[nodiscard]] UniqueFd connect_to_path() const;
  [[nodiscard]] bool has_unread_bytes() const;
  [[nodiscard]] bool is_busy() const;
  bool discard_replies();
  void deliver(ByteView message);
  void settle();

  SocketEndpoint endpoint_;
  PrivateNetwork network_;
  UniqueFd listener_;  // If the target is a client.
  UniqueFd connection_;
  Pause pause_;
  std::size_t begun_ = 0;
  int spare_pauses_ = 400;  // For a server that stops reading for some seconds.
  bool is_over_ = false;
};

}  // namespace braid
