#include <braid/executors/captures/conversations.hpp>

#include <algorithm>

namespace braid::captures {

bool TcpStream::add(const Packet& segment) {
  has_ended_ = has_ended_ || segment.has(Packet::fin) || segment.has(Packet::rst);
  const bool is_syn = segment.has(Packet::syn);
  const std::uint32_t first = segment.sequence + (is_syn ? 1 : 0);
  if (is_syn) {
    origin_ = first;
    has_syn_ = true;
  }
  if (segment.payload.empty() || segment.has(Packet::rst)) return false;
  if (!origin_) origin_ = first;

  // Sequence numbers wrap, so this is the offset nearest to the last.
  const std::uint32_t expected = *origin_ + static_cast<std::uint32_t>(furthest_);
  const std::int64_t offset = furthest_ + static_cast<std::int32_t>(first - expected);
  const std::int64_t end = offset + std::ssize(segment.payload);
  segments_.emplace(offset, Bytes(segment.payload.begin(), segment.payload.end()));
  if (segment.has(Packet::psh)) ends_.insert(end);
  if (end <= furthest_) return false;
  furthest_ = end;
  return true;
}

bool TcpStream::fits(const Packet& syn) const {
  return !has_ended_ && (!origin_ || origin_ == syn.sequence + 1);
}

std::vector<Bytes> TcpStream::messages() const {
  std::vector<Bytes> all;
  if (segments_.empty()) return all;
  std::int64_t done = has_syn_ ? 0 : segments_.begin()->first;
  for (const auto& [offset, bytes] : segments_) {
    const std::int64_t end = offset + std::ssize(bytes);
    for (std::int64_t at = std::max(done, offset); at < end; at = done) {
      if (all.empty() || at > done || ends_.contains(at)) all.emplace_back();
      const auto boundary = ends_.upper_bound(at);
      done = boundary == ends_.end() ? end : std::min(*boundary, end);
      all.back().insert(all.back().end(), bytes.begin() + (at - offset),
                        bytes.begin() + (done - offset));
    }
  }
  return all;
}

bool Conversation::add(const Packet& packet) {
  const std::size_t from = packet.from == sides_[0].party ? 0 : 1;
  const std::size_t to = 1 - from;
  if (packet.has(Packet::syn)) {
    const bool is_answer = packet.has(Packet::ack);
    if (!is_answer && !sides_[from].stream.fits(packet)) return false;
    server_ = is_answer ? from : to;
  }
  is_cut_ = is_cut_ || packet.is_cut;
  if (!is_tcp_) {
    sides_[from].datagrams.emplace_back(packet.payload.begin(), packet.payload.end());
  } else if (sides_[from].stream.add(packet)) {
    sides_[to].stream.end_message();
  }
  return true;
}

// In TCP either party may speak first, but a client's port is usually the higher.
std::size_t Conversation::server(std::uint16_t likely) const {
  if (server_) return *server_;
  const std::uint16_t first = sides_[0].party.port;
  const std::uint16_t second = sides_[1].party.port;
  if (first == likely || second == likely) return second == likely ? 1 : 0;
  return is_tcp_ && first < second ? 0 : 1;
}

std::uint16_t Conversation::server_port(std::uint16_t likely) const {
  return sides_[server(likely)].party.port;
}

std::vector<Bytes> Conversation::messages(bool from_server, std::uint16_t likely) const {
  const Side& side = sides_[from_server ? server(likely) : 1 - server(likely)];
  return is_tcp_ ? side.stream.messages() : side.datagrams;
}

void Conversations::add(const Packet& packet) {
  const auto [lower, higher] = std::minmax(packet.from, packet.to);
  const auto [latest, is_new] = latest_.try_emplace({packet.is_tcp, lower, higher});
  if (!is_new && all_[latest->second].add(packet)) return;
  latest->second = all_.size();
  all_.emplace_back(packet).add(packet);
}

}  // namespace braid::captures
