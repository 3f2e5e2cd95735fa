// Finds the TCP segments and UDP datagrams in captured frames, and puts IP's fragments together.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include <braid/base/bytes.hpp>

namespace braid::captures {

// An IPv4 address takes the first four bytes.
using IpAddress = std::array<std::uint8_t, 16>;

struct Party {
  IpAddress address{};
  std::uint16_t port = 0;

  auto operator<=>(const Party&) const = default;
};

struct Packet {
  enum Flag : std::uint8_t { fin = 1, syn = 2, rst = 4, psh = 8, ack = 16 };

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }

  bool is_tcp = false;
  Party from;
  Party to;
  std::uint32_t sequence = 0;
  std::uint8_t flags = 0;
  ByteView payload{};
  bool is_cut = false;  // The capture has only the start of its payload.
};

class PacketDecoder {
 public:
  // `link_type` is one of libpcap's DLT_ values.
  explicit PacketDecoder(int link_type) : link_type_(link_type) {}

  [[nodiscard]] bool knows_link_type() const;

  // Nothing for other traffic, for a damaged packet and for a fragment that leaves a gap. The
  // payload lasts as long as the frame, and until the next call.
  [[nodiscard]] std::optional<Packet> decode(ByteView frame);

 private:
  // What an IP packet carries.
  struct Datagram {
    IpAddress from{};
    IpAddress to{};
    std::uint8_t protocol = 0;
    ByteView payload{};
    bool is_cut = false;
    std::uint32_t id = 0;  // The rest is for a fragment.
    std::size_t offset = 0;
    bool has_more = false;
  };

  struct Fragments {
    std::map<std::size_t, Bytes> by_offset;
    std::optional<std::size_t> size;
  };

  [[nodiscard]] static std::optional<Datagram> ipv4(ByteView bytes);
  [[nodiscard]] static std::optional<Datagram> ipv6(ByteView bytes);
  [[nodiscard]] static std::optional<Packet> transport(const Datagram& datagram);
  [[nodiscard]] bool reassemble(Datagram& fragment);

  int link_type_;
  std::map<std::tuple<IpAddress, IpAddress, std::uint8_t, std::uint32_t>, Fragments> fragments_;
  Bytes reassembled_;
};

}  // namespace braid::captures
