// Packet captures as seeds. The captures are written here, byte by byte.
#include <doctest/doctest.h>

#include <braid/base/messages.hpp>
#include <braid/base/random.hpp>
#include <braid/executors/captures/capture_seeds.hpp>

#include "support/command.hpp"
#include "support/errors.hpp"

namespace braid::test {
namespace {

std::string big_endian(std::size_t value, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
  return bytes;
}

std::string word(std::size_t value) { return big_endian(value, 4); }

enum Link : std::uint16_t { loopback = 0, ethernet = 1, raw = 101, cooked = 113, cooked2 = 276 };

// Writes a capture in big-endian order.
struct Recording {
  static constexpr int syn = 2, ack = 16, push = 8 | ack;

  void udp(std::size_t from, std::size_t to, const std::string& data) {
    ip(17, from, to, ports(from, to) + big_endian(8 + data.size(), 2) + big_endian(0, 2) + data);
  }

  void tcp(std::size_t from, std::size_t to, std::size_t sequence, int flags,
           const std::string& data = {}) {
    ip(6, from, to,
       ports(from, to) + word(sequence) + word(0) + '\x60' + static_cast<char>(flags) +
           std::string(6, '\0') + "\1\1\1\1" + data);
  }

  [[nodiscard]] std::string file() const {
    std::string bytes =
        is_pcapng
            ? block(0x0a0d0d0a, word(0x1a2b3c4d) + word(1 << 16) + std::string(8, '\xff')) +
                  block(1, big_endian(link, 2) + big_endian(0, 6))
            : word(0xa1b2c3d4) + word(0x20004) + word(0) + word(0) + word(1 << 18) + word(link);
    for (const std::string& frame : frames) {
      const std::string record =
          word(0) + word(0) + word(frame.size()) + word(frame.size()) + frame;
      bytes += is_pcapng ? block(6, word(0) + record) : record;
    }
    return bytes;
  }

  Link link = ethernet;
  bool is_pcapng = false;
  bool is_ipv6 = false;
  bool has_vlan = false;
  std::size_t fragment_size = 4096;
  std::vector<std::string> frames{};

 private:
  static std::string ports(std::size_t from, std::size_t to) { return word(from << 16 | to); }

  static std::string block(std::size_t type, std::string body) {
    body.resize((body.size() + 3) / 4 * 4);
    return word(type) + word(body.size() + 12) + body + word(body.size() + 12);
  }

  // The ports serve as addresses too. Fragments go in reverse order.
  void ip(char protocol, std::size_t from, std::size_t to, const std::string& payload) {
    const std::size_t id = frames.size();
    for (std::size_t count = (payload.size() - 1) / fragment_size + 1; count-- > 0;) {
      const std::size_t offset = count * fragment_size;
      const std::string piece = payload.substr(offset, fragment_size);
      const std::size_t more = offset + piece.size() < payload.size() ? 1 : 0;
      const auto address = [&](auto last) { return std::string(12, '\0') + word(last); };
      std::string header =
          is_ipv6
              ? word(6 << 28) + big_endian(piece.size() + 16, 2) + big_endian(64, 2) +
                    address(from) + address(to) + word(44 << 24) + word(0) + protocol + '\0' +
                    big_endian(offset | more, 2) + word(id)
              : word(0x45000000 | (piece.size() + 20)) + word(id << 16 | more << 13 | offset / 8) +
                    '\x40' + protocol + big_endian(0, 2) + word(from) + word(to);
      frame(header.append(piece));
    }
  }

  void frame(const std::string& packet) {
    const std::string type = big_endian(is_ipv6 ? 0x86dd : 0x800, 2);
    const std::string header =
        link == ethernet  ? std::string(12, '\0') + (has_vlan ? word(0x81000005) : "") + type
        : link == cooked  ? std::string(14, '\0') + type
        : link == cooked2 ? type + std::string(18, '\0')
        : link == raw     ? ""
                          : word(is_ipv6 ? 24 : 2);
    frames.push_back(header + packet + (link == ethernet ? "padding" : ""));
  }
};

struct Unpacking {
  // The messages of each seed.
  std::vector<Words> seeds(const std::string& capture, const char* name = "capture") {
    std::filesystem::remove(dir / name);  // Overwriting a file can wait for the disk.
    std::vector<Words> all;
    for (const InputFile& file : captures::unpack({{dir.write(name, capture), name}}, session)) {
      Words& seed = all.emplace_back();
      for (const Bytes& message : messages::split(file.read(SIZE_MAX))) {
        seed.emplace_back(text_of(message));
      }
    }
    return all;
  }

  std::string error(const std::string& capture, const char* name = "capture") {
    return usage_error_of([&] { seeds(capture, name); });
  }

  TempDir dir;
  Settings settings;
  Session session{settings, [](const std::string&) {}, {}, 0, SocketEndpoint::parse("tcp:21")};
};

Recording random_recording(Random& random) {
  return {.link = random.pick(std::array{loopback, ethernet, raw, cooked, cooked2}),
          .is_pcapng = random.one_in(2),
          .is_ipv6 = random.one_in(2),
          .has_vlan = random.one_in(2),
          .fragment_size = random.one_in(4) ? 8 * random.between(1, 8) : 4096};
}

// Records a connection whose segments repeat, overlap and overtake one another. Returns the
// messages of the client and of the server.
std::array<Words, 2> record_connection(Recording& recording, std::size_t port, Random& random) {
  const std::array<std::size_t, 2> ports = {port, 21};
  std::array<std::size_t, 2> next = {
      random.one_in(2) ? UINT32_MAX - random.below(50) : random.next(), random.next()};
  if (random.one_in(2)) {
    recording.tcp(port, 21, next[0] - 1, Recording::syn);
    recording.tcp(21, port, next[1] - 1, Recording::syn | Recording::ack);
  }
  std::array<Words, 2> sent;
  for (std::size_t turn = 0, turns = random.between(2, 7); turn < turns; ++turn) {
    const std::size_t side = turn < 2 ? turn : random.below(2);
    std::string& message = sent[side].emplace_back(random.between(1, 40), ' ');
    for (char& each : message) each = static_cast<char>(random.byte());
    std::vector<std::pair<std::size_t, std::size_t>> pieces;
    for (std::size_t at = 0; at < message.size(); at += pieces.back().second) {
      const std::size_t again = random.below(message.size());
      if (random.one_in(3)) pieces.emplace_back(again, random.between(1, message.size() - again));
      pieces.emplace_back(at, random.between(1, message.size() - at));
    }
    std::swap(random.pick(pieces), random.pick(pieces));
    for (const auto& [at, size] : pieces) {
      recording.tcp(ports[side], ports[1 - side], next[side] + at,
                    at + size == message.size() ? Recording::push : Recording::ack,
                    message.substr(at, size));
    }
    next[side] += message.size();
  }
  return sent;
}

TEST_CASE_FIXTURE(Unpacking,
                  "a capture gives each party's messages back, however TCP carried them") {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    Recording recording = random_recording(random);
    recording.udp(5000, 21, "not TCP");
    recording.tcp(5000, 22, 0, Recording::push, "another port");
    const auto first = record_connection(recording, 5001, random);
    const auto second = record_connection(recording, 5002, random);
    for (const std::size_t side : {0U, 1U}) {
      session.socket->target_is_client = side == 1;
      REQUIRE(seeds(recording.file()) == std::vector{first[side], second[side]});
    }
  }
}

TEST_CASE_FIXTURE(Unpacking, "a damaged capture gives seeds or a usage error") {
  Random random(2);
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    Recording recording = random_recording(random);
    record_connection(recording, 5001, random);
    recording.udp(5000, 21, "a datagram");
    for (std::string& frame : recording.frames) {
      if (random.one_in(3)) random.pick(frame) = static_cast<char>(random.byte());
      if (random.one_in(8)) frame.resize(random.below(frame.size()));
    }
    std::string file = recording.file();
    if (random.one_in(2)) random.pick(file) = static_cast<char>(random.byte());
    if (random.one_in(4)) file.resize(random.below(file.size()));
    const std::string message = error(file, "damaged.pcap");
    REQUIRE((message.empty() || contains(message, "damaged.pcap")));
    refused += message.empty() ? 0 : 1;
  }
  CHECK(refused > 100);
  CHECK(refused < 900);
}

TEST_CASE_FIXTURE(Unpacking, "a capture's datagrams are messages, on another port too") {
  session.socket = SocketEndpoint::parse("udp:5353");
  Recording recording{.fragment_size = 16};
  recording.udp(4000, 53, "a question in several fragments");
  recording.udp(4001, 53, "from another client");
  recording.udp(53, 4000, "an answer");
  recording.udp(4000, 53, "");
  CHECK(seeds(recording.file()) ==
        std::vector<Words>{{"a question in several fragments", ""}, {"from another client"}});
}

TEST_CASE_FIXTURE(Unpacking, "a capture's messages end at replies, gaps and new connections") {
  Recording recording;
  recording.tcp(5000, 21, 99, Recording::syn);
  recording.tcp(5000, 21, 99, Recording::ack, "?");  // It keeps the connection alive.
  recording.tcp(5000, 21, 100, Recording::ack, "one");
  recording.tcp(21, 5000, 700, Recording::ack, "reply");
  recording.tcp(5000, 21, 103, Recording::ack, "two");
  recording.tcp(5000, 21, 150, Recording::ack, "three");
  recording.tcp(5000, 21, 7, Recording::syn, "again");
  CHECK(seeds(recording.file()) == std::vector<Words>{{"one", "two", "three"}, {"again"}});
}

TEST_CASE_FIXTURE(Unpacking,
                  "an unusable capture is named with its cause, unless it is just a file") {
  Recording recording;
  recording.udp(5000, 21, "hello");
  std::string file = recording.file();
  CHECK(contains(error(file), "'capture' has no TCP conversation in which the client sends"));
  CHECK(contains(error(file.substr(0, 50)), "at packet 1, truncated"));
  CHECK(contains(error("text", "a.pcapng"), "a.pcapng': unknown file format"));
  CHECK(seeds(file, "id:000001,orig:a.pcap") == std::vector<Words>{{file}});
  file[23] = 105;
  CHECK(contains(error(file), "its link type is 802.11"));
  session.socket.reset();
  CHECK(seeds(file) == std::vector<Words>{{file}});
}

}  // namespace
}  // namespace braid::test
