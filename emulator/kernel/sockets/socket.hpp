// One of the model's sockets. It is plain data, because all processes of a run share it.
#pragma once

#include <braid/base/messages.hpp>
#include <braid/emulator/kernel/sockets/doorbell.hpp>
#include <braid/emulator/kernel/sockets/socket_address.hpp>
#include <braid/emulator/kernel/sockets/socket_options.hpp>

namespace braid::runtime {

inline constexpr std::size_t longest_datagram = 65507;

// The part of the input that has been delivered to a socket. It stays in the stored input.
struct Delivery {
  messages::Extent rest{};  // Of the message that is being read.
  std::size_t end = 0;      // Of the last message.
  bool is_unread = false;
  bool was_looked_at = false;  // Since the last message came.
  bool is_closed = false;      // No more will come.
  bool end_was_read = false;
};

struct Socket {
  enum class Stage : std::uint8_t {
    unconnected,
    listening,
    connecting,  // It is connected, but the guest has been told EINPROGRESS.
    connected,
  };

  doorbell::Name name{};
  int family = 0;
  int type = 0;
  Stage stage = Stage::unconnected;
  bool is_bound = false;
  bool has_random_port = false;
  bool has_sent = false;
  bool is_awaited = false;  // The guest has waited for it to be readable.
  bool reading_is_shut = false;
  bool writing_is_shut = false;
  // Both ends of its connection are the guest's. They are a host's socket pair, which has the data.
  bool is_paired = false;
  int last_descriptor = -1;  // In whichever process read from it last.
  SocketAddress local{};
  SocketAddress peer{};
  Delivery input{};
  SocketOptions options{};

  [[nodiscard]] bool has_connections() const {
    return type == SOCK_STREAM || type == SOCK_SEQPACKET;
  }
  [[nodiscard]] bool is_connected() const { return stage >= Stage::connecting; }

  // Whether anyone could send to it unasked.
  [[nodiscard]] bool is_offered() const {
    if (has_connections()) return stage == Stage::listening && !reading_is_shut;
    return family != AF_NETLINK && is_bound && !is_connected();
  }
};

}  // namespace braid::runtime
