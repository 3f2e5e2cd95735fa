#include <braid/executors/captures/packets.hpp>

#include <net/ethernet.h>
#include <netinet/in.h>
#include <pcap/dlt.h>

#include <algorithm>

namespace braid::captures {
namespace {

// The bytes from `offset` on, of which there may be none.
ByteView after(ByteView bytes, std::size_t offset) {
  return bytes.subspan(std::min(offset, bytes.size()));
}

// A big-endian number, or 0 if it lies beyond the end.
template <class Number>
Number number_at(ByteView bytes, std::size_t offset) {
  if (offset + sizeof(Number) > bytes.size()) return 0;
  std::uint32_t value = 0;
  for (const std::uint8_t byte : bytes.subspan(offset, sizeof(Number))) value = value << 8 | byte;
  return static_cast<Number>(value);
}

IpAddress address_in(ByteView bytes) {
  IpAddress address{};
  std::ranges::copy(bytes, address.begin());
  return address;
}

// What follows a link's header, if its EtherType leads to IP through any VLAN tags.
ByteView ip_after(ByteView frame, std::size_t type_offset, std::size_t header_size) {
  constexpr std::uint16_t outer_vlan = 0x88a8;
  auto type = number_at<std::uint16_t>(frame, type_offset);
  ByteView rest = after(frame, header_size);
  for (; type == ETHERTYPE_VLAN || type == outer_vlan; rest = after(rest, 4)) {
    type = number_at<std::uint16_t>(rest, 2);
  }
  return type == ETHERTYPE_IP || type == ETHERTYPE_IPV6 ? rest : ByteView{};
}

// Nothing if the link type is unknown, and no bytes if the frame holds no IP.
std::optional<ByteView> ip_in(ByteView frame, int link_type) {
  switch (link_type) {
    case DLT_EN10MB:
      return ip_after(frame, 12, 14);
    case DLT_LINUX_SLL:
      return ip_after(frame, 14, 16);
    case DLT_LINUX_SLL2:
      return ip_after(frame, 0, 20);
    case DLT_NULL:
    case DLT_LOOP:
      return after(frame, 4);
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6:
      return frame;
    default:
      return std::nullopt;
  }
}

}  // namespace

bool PacketDecoder::knows_link_type() const { return ip_in({}, link_type_).has_value(); }

std::optional<Packet> PacketDecoder::decode(ByteView frame) {
  const ByteView ip = ip_in(frame, link_type_).value_or(ByteView{});
  const int version = number_at<std::uint8_t>(ip, 0) >> 4;
  if (version != 4 && version != 6) return std::nullopt;
  std::optional<Datagram> datagram = version == 4 ? ipv4(ip) : ipv6(ip);
  if (!datagram) return std::nullopt;
  const bool is_fragment = datagram->offset > 0 || datagram->has_more;
  if (is_fragment && !reassemble(*datagram)) return std::nullopt;
  return transport(*datagram);
}

std::optional<PacketDecoder::Datagram> PacketDecoder::ipv4(ByteView bytes) {
  const std::size_t header = std::size_t{4} * (bytes[0] & 0xfU);
  std::size_t size = number_at<std::uint16_t>(bytes, 2);
  if (size == 0) size = bytes.size();  // The network card was to divide it, and fill this in.
  if (header < 20 || header > std::min(size, bytes.size())) return std::nullopt;
  const auto fragment = number_at<std::uint16_t>(bytes, 6);
  return Datagram{.from = address_in(bytes.subspan(12, 4)),
                  .to = address_in(bytes.subspan(16, 4)),
                  .protocol = bytes[9],
                  .payload = bytes.first(std::min(size, bytes.size())).subspan(header),
                  .is_cut = size > bytes.size(),
                  .id = number_at<std::uint16_t>(bytes, 4),
                  .offset = std::size_t{8} * (fragment & 0x1fffU),
                  .has_more = (fragment & 0x2000) != 0};
}

std::optional<PacketDecoder::Datagram> PacketDecoder::ipv6(ByteView bytes) {
  constexpr std::size_t header = 40;
  if (bytes.size() < header) return std::nullopt;
  ByteView rest = bytes.subspan(header);
  std::size_t size = number_at<std::uint16_t>(bytes, 4);
  if (size == 0) size = rest.size();
  Datagram datagram{.from = address_in(bytes.subspan(8, 16)),
                    .to = address_in(bytes.subspan(24, 16)),
                    .protocol = bytes[6],
                    .is_cut = size > rest.size()};
  rest = rest.first(std::min(size, rest.size()));
  std::uint8_t& next = datagram.protocol;
  while (next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_DSTOPTS) {
    if (rest.size() < 2) return std::nullopt;
    next = rest[0];
    rest = after(rest, std::size_t{8} * (rest[1] + 1U));
  }
  if (next == IPPROTO_FRAGMENT) {
    const auto fragment = number_at<std::uint16_t>(rest, 2);
    next = number_at<std::uint8_t>(rest, 0);
    datagram.id = number_at<std::uint32_t>(rest, 4);
    datagram.offset = fragment & 0xfff8U;
    datagram.has_more = (fragment & 1) != 0;
    rest = after(rest, 8);
  }
  datagram.payload = rest;
  return datagram;
}

// Returns whether this fragment completes its datagram, and then puts that in its place.
bool PacketDecoder::reassemble(Datagram& fragment) {
  const auto key = std::tuple(fragment.from, fragment.to, fragment.protocol, fragment.id);
  Fragments& known = fragments_[key];
  known.by_offset.try_emplace(fragment.offset, fragment.payload.begin(), fragment.payload.end());
  if (!fragment.has_more) known.size = fragment.offset + fragment.payload.size();
  if (!known.size) return false;
  reassembled_.clear();
  for (const auto& [offset, bytes] : known.by_offset) {
    if (offset > reassembled_.size()) return false;
    const ByteView fresh = after(bytes, reassembled_.size() - offset);
    reassembled_.insert(reassembled_.end(), fresh.begin(), fresh.end());
  }
  fragments_.erase(key);
  fragment.payload = reassembled_;
  return true;
}

std::optional<Packet> PacketDecoder::transport(const Datagram& datagram) {
  const ByteView bytes = datagram.payload;
  Packet packet{.is_tcp = datagram.protocol == IPPROTO_TCP,
                .from = {datagram.from, number_at<std::uint16_t>(bytes, 0)},
                .to = {datagram.to, number_at<std::uint16_t>(bytes, 2)},
                .is_cut = datagram.is_cut};
  if (packet.is_tcp) {
    const std::size_t header = std::size_t{4} * (number_at<std::uint8_t>(bytes, 12) >> 4U);
    if (header < 20 || bytes.size() < 20) return std::nullopt;
    packet.sequence = number_at<std::uint32_t>(bytes, 4);
    packet.flags = bytes[13];
    packet.payload = after(bytes, header);
    return packet;
  }
  constexpr std::size_t udp_header = 8;
  const std::size_t size = std::min<std::size_t>(number_at<std::uint16_t>(bytes, 4), bytes.size());
  if (datagram.protocol != IPPROTO_UDP || size < udp_header) return std::nullopt;
  packet.payload = bytes.first(size).subspan(udp_header);
  return packet;
}

}  // namespace braid::captures
