#include "triage/peer_script.hpp"

#include <fmt/format.h>

#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>

#include "replay/native_peer.hpp"

namespace braid {
namespace {

// The ioctl brings the loopback interface up. As the first process of a namespace, the script
// inherits a daemon that goes into the background, and takes it along when it exits.
constexpr std::string_view script = R"py(
import fcntl, glob, os, struct, subprocess, sys, time
from socket import *
fcntl.ioctl(socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
data = open(sys.argv[1], "rb").read(); messages = [data]
if data[:8] == b"BRAIDMSG":
 messages = []; data = data[8:]
 while len(data) > 3: end = 4 + int.from_bytes(data[:4], "little"); messages += [data[4:end]]; data = data[end:]
{prepare}
target = subprocess.Popen(sys.argv[2:], stdin=subprocess.DEVNULL)
def meet():
{meet}
def drain(s):
 s.settimeout(0.2)
 try:
  while s.recv(65536){endless}: pass
 except timeout: return s
 except OSError: pass
s = None; status = 0
try:
 for each in {messages}: s = s or drain(meet()); s.sendall(each); s = drain(s)
 s = s or not messages and drain(meet()); s and s.shutdown(SHUT_WR)
except (OSError, AttributeError): pass
for _ in range(50):
 time.sleep(0.1); pid = 1
 try:
  while pid and not status: pid, status = os.waitpid(-1, {wait})
 except OSError: break
 if status: break
code = os.waitstatus_to_exitcode(status)
if code < 0: print("the target died of signal", -code, file=sys.stderr)
sys.exit(128 - code if code < 0 else code)
)py";

std::string python_text(std::string_view text) {
  std::string literal = "\"";
  for (const char each : text) {
    literal += consists_of({&each, 1}, "/.:_-@") ? std::string(1, each)
                                                 : fmt::format("\\x{:02x}", each & 0xff);
  }
  return literal + '"';
}

std::string new_socket(const SocketEndpoint& endpoint) {
  const bool is_ipv6 = endpoint.address.find(':') != std::string::npos;
  const bool has_packets = endpoint.transport == SocketEndpoint::Transport::unix_packets;
  return fmt::format("socket({}, {})",
                     endpoint.is_unix() ? "AF_UNIX"
                     : is_ipv6          ? "AF_INET6"
                                        : "AF_INET",
                     endpoint.is_stream() ? "SOCK_STREAM"
                     : has_packets        ? "SOCK_SEQPACKET"
                                          : "SOCK_DGRAM");
}

std::string socket_address(const SocketEndpoint& endpoint) {
  std::string address = address_of(endpoint);
  if (!endpoint.is_unix()) return fmt::format("({}, {})", python_text(address), endpoint.port);
  if (address.starts_with('@')) address[0] = '\0';
  return "b" + python_text(address);
}

std::string preparation_for(const SocketEndpoint& endpoint) {
  const std::string address = address_of(endpoint);
  std::string lines;
  if (!endpoint.is_unix() && !address.starts_with("127.") && address != "::1") {
    lines =
        fmt::format(R"(subprocess.run(["ip", "address", "add", {}, "dev", "lo"]); time.sleep(0.2))"
                    "\n",
                    python_text(address));
  }
  if (!endpoint.target_is_client) return lines;
  return lines + fmt::format("server = {}; server.settimeout(10); server.bind({}){}",
                             new_socket(endpoint), socket_address(endpoint),
                             endpoint.is_stream() ? "; server.listen()" : "");
}

// It waits for a socket of the namespace's own, so that it never talks to a real server's path.
std::string meeting_with(const SocketEndpoint& endpoint) {
  if (endpoint.target_is_client) {
    return endpoint.is_stream() ? " return server.accept()[0]"
                                : " server.connect(server.recvfrom(1)[1]); return server";
  }
  const std::string sign = endpoint.is_unix()
                               ? std::filesystem::path(endpoint.address).filename().native() + "\n"
                               : fmt::format(":{:04X} ", endpoint.port);
  return fmt::format(R"py( for _ in range(100):
  if any(b{} in open(f, "rb").read() for f in glob.glob("/proc/net/{}")):
   time.sleep(0.1); s = {}{}; s.connect({}); return s
  time.sleep(0.1))py",
                     python_text(sign),
                     endpoint.is_unix()     ? "unix"
                     : endpoint.is_stream() ? "tcp*"
                                            : "udp*",
                     new_socket(endpoint), endpoint.is_unix() ? R"(; s.bind(""))" : "",
                     socket_address(endpoint));
}

}  // namespace

std::string peer_script(const SocketEndpoint& endpoint, FindingKind kind) {
  using enum SocketEndpoint::Transport;
  const bool has_datagrams = endpoint.transport == udp || endpoint.transport == unix_datagram;
  const std::string all = endpoint.transport == udp ? fmt::format("[m[:{}] for m in messages]",
                                                                  NativePeer::largest_datagram)
                          : endpoint.is_stream()    ? "filter(None, messages)"
                                                    : "messages";
  std::vector<std::string> lines = split(
      fmt::format(script, fmt::arg("prepare", preparation_for(endpoint)),
                  fmt::arg("meet", meeting_with(endpoint)),
                  fmt::arg("endless", has_datagrams ? " or True" : ""), fmt::arg("messages", all),
                  fmt::arg("wait", kind == FindingKind::hang ? "0" : "os.WNOHANG")),
      "\n");
  for (std::string& line : lines) line = single_quoted(line);
  return fmt::format(
      "printf '%s\\n' {} | unshare -npf --kill-child $([ $(id -u) = 0 ] || echo -c --keep-caps) "
      "python3 -",
      fmt::join(lines, " "));
}

}  // namespace braid
