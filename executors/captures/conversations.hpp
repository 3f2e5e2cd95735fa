// Sorts packets into conversations. A *conversation* is one TCP connection, or all the UDP between
// two parties. A datagram is one message. A TCP message ends where its sender pushed, or where the
// other party spoke, which is as near as a capture comes to showing the sender's writes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/executors/captures/packets.hpp>

namespace braid::captures {

// What one party of a TCP connection sent, from segments that may repeat, overlap or be late.
class TcpStream {
 public:
  // Returns whether the segment reaches beyond all earlier ones.
  bool add(const Packet& segment);
  void end_message() {
    if (origin_) ends_.insert(furthest_);
  }

  // Whether a SYN belongs to this stream, and not to a later connection between the same ports.
  [[nodiscard]] bool fits(const Packet& syn) const;

  // What the capture has missed is left out, and ends a message.
  [[nodiscard]] std::vector<Bytes> messages() const;

 private:
  std::optional<std::uint32_t> origin_;  // The sequence number at offset 0.
  bool has_syn_ = false;                 // Then nothing lies before offset 0.
  bool has_ended_ = false;
  std::int64_t furthest_ = 0;
  std::multimap<std::int64_t, Bytes> segments_;  // By offset.
  std::set<std::int64_t> ends_;
};

class Conversation {
 public:
  explicit Conversation(const Packet& first)
      : is_tcp_(first.is_tcp), sides_{{{first.from}, {first.to}}} {}

  // Returns false, and adds nothing, if the packet opens a new connection.
  bool add(const Packet& packet);

  [[nodiscard]] bool is_tcp() const { return is_tcp_; }
  [[nodiscard]] bool is_cut() const { return is_cut_; }

  // These two take the port that the server is thought to have, for want of a handshake.
  [[nodiscard]] std::uint16_t server_port(std::uint16_t likely) const;
  [[nodiscard]] std::vector<Bytes> messages(bool from_server, std::uint16_t likely) const;

 private:
  struct Side {
    Party party;
    TcpStream stream{};
    std::vector<Bytes> datagrams{};
  };

  [[nodiscard]] std::size_t server(std::uint16_t likely) const;

  bool is_tcp_;
  bool is_cut_ = false;
  std::array<Side, 2> sides_;  // The one that was heard first comes first.
  std::optional<std::size_t> server_;
};

class Conversations {
 public:
  void add(const Packet& packet);

  // In the order in which they began.
  [[nodiscard]] const std::vector<Conversation>& all() const { return all_; }

 private:
  std::vector<Conversation> all_;
  std::map<std::tuple<bool, Party, Party>, std::size_t> latest_;
};

}  // namespace braid::captures
