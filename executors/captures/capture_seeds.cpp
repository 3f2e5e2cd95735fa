#include <braid/executors/captures/capture_seeds.hpp>

#include <pcap/pcap.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>
#include <string_view>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/messages.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/captures/conversations.hpp>
#include <braid/framework/store/entry_name.hpp>

namespace braid::captures {
namespace {

// A magic number is in the byte order of the machine that wrote it.
bool has_magic(std::string_view bytes, std::string_view magic) {
  return bytes.starts_with(magic) || bytes.starts_with(std::string(magic.rbegin(), magic.rend()));
}

[[noreturn]] void refuse_capture(const InputFile& file, std::string_view cause,
                                 std::string_view fix) {
  throw UsageError(fmt::format("cannot read the packet capture {}: {}; {}, or remove it",
                               quoted(file.path.native()), printable(cause), fix));
}

Conversations conversations_in(const InputFile& file) {
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  // An absolute path cannot be "-", which would mean standard input.
  const std::unique_ptr<pcap_t, decltype(&pcap_close)> capture(
      pcap_open_offline(std::filesystem::absolute(file.path).c_str(), error.data()), pcap_close);
  if (!capture) refuse_capture(file, error.data(), "save it again as pcap or pcapng");

  const int link_type = pcap_datalink(capture.get());
  PacketDecoder decoder(link_type);
  if (!decoder.knows_link_type()) {
    refuse_capture(
        file,
        fmt::format("its link type is {}", pcap_datalink_val_to_description_or_dlt(link_type)),
        "record it on an Ethernet, loopback or raw IP interface");
  }

  Conversations conversations;
  for (std::uint64_t number = 1;; ++number) {
    pcap_pkthdr* header = nullptr;
    const std::uint8_t* frame = nullptr;
    const int result = pcap_next_ex(capture.get(), &header, &frame);
    if (result == PCAP_ERROR_BREAK) return conversations;
    if (result != 1) {
      refuse_capture(file, fmt::format("at packet {}, {}", number, pcap_geterr(capture.get())),
                     "copy the packets before that with `tcpdump -r OLD -w NEW`");
    }
    if (const auto packet = decoder.decode({frame, header->caplen})) conversations.add(*packet);
  }
}

// A capture cannot show a Unix socket, so TCP or UDP stands in for it.
bool wants_tcp(const SocketEndpoint& socket) {
  using enum SocketEndpoint::Transport;
  return socket.transport != udp && socket.transport != unix_datagram;
}

std::vector<InputFile> inputs_in(const InputFile& file, const Session& session) {
  const SocketEndpoint& socket = *session.socket;
  const Conversations conversations = conversations_in(file);
  const auto suits = [&](const Conversation& each) { return each.is_tcp() == wants_tcp(socket); };
  const auto is_on_port = [&](const Conversation& each) {
    return suits(each) && each.server_port(socket.port) == socket.port;
  };
  const bool has_port = std::ranges::any_of(conversations.all(), is_on_port);

  std::vector<InputFile> inputs;
  bool is_cut = false;
  for (const Conversation& each : conversations.all()) {
    if (has_port ? !is_on_port(each) : !suits(each)) continue;
    is_cut = is_cut || each.is_cut();
    const std::vector<Bytes> received = each.messages(socket.target_is_client, socket.port);
    if (received.empty()) continue;
    const std::string number = fmt::format("-{}", inputs.size() + 1);
    inputs.push_back({file.path.native() + number, file.name + number, messages::join(received)});
  }
  if (is_cut) {
    session.notice(fmt::format(
        "warning: {} has only the start of some packets; record whole ones with `tcpdump -s 0`",
        quoted(file.name)));
  }
  return inputs;
}

}  // namespace

bool is_capture(const InputFile& file) {
  if (file.contents || framework::EntryName::parse(file.path.filename().native())) return false;
  std::string start(12, '\0');
  std::ifstream(file.path, std::ios::binary).read(start.data(), std::ssize(start));
  if (messages::is_framed(view_of(start))) return false;
  return has_magic(start, "\xa1\xb2\xc3\xd4") || has_magic(start, "\xa1\xb2\x3c\x4d") ||
         (start.starts_with("\n\r\r\n") && has_magic(start.substr(8), "\x1a\x2b\x3c\x4d")) ||
         file.path.extension() == ".pcap" || file.path.extension() == ".pcapng";
}

std::vector<InputFile> unpack(std::vector<InputFile> files, const Session& session) {
  if (!session.socket) return files;
  const std::string lack = fmt::format("has no {} conversation in which the {} sends anything",
                                       wants_tcp(*session.socket) ? "TCP" : "UDP",
                                       session.socket->target_is_client ? "server" : "client");
  std::vector<InputFile> inputs;
  std::vector<std::string> useless;
  for (InputFile& file : files) {
    if (!is_capture(file)) {
      inputs.push_back(std::move(file));
      continue;
    }
    std::vector<InputFile> found = inputs_in(file, session);
    if (found.empty()) useless.push_back(quoted(file.name));
    std::ranges::move(found, std::back_inserter(inputs));
  }
  if (inputs.empty() && !useless.empty()) {
    throw UsageError(fmt::format(
        "the packet capture {} {}; record one for {}, or name another socket with --socket",
        useless.front(), lack, printable(session.socket->name())));
  }
  for (const std::string& name : useless)
    session.notice(fmt::format("skipped {}: it {}", name, lack));
  return inputs;
}

}  // namespace braid::captures
