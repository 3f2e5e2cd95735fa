#include <braid/framework/team/instance_message.hpp>

#include <sys/socket.h>

#include <array>
#include <system_error>

#include <braid/base/error.hpp>
#include <braid/base/whole_file.hpp>

namespace braid::framework {
namespace {

// These keep a message within the kernel's limit for one message.
constexpr std::size_t longest_text = 32 << 10;
constexpr std::size_t most_crash_groups = 16 << 10;

}  // namespace

InstanceMessage InstanceMessage::ending_of(const std::function<void()>& work) try {
  work();
  return {Kind::finished};
} catch (const Stopped&) {
  return {Kind::finished};
} catch (const UsageError& error) {
  return {Kind::usage_error, error.what()};
} catch (const DiskFull& error) {
  return {Kind::disk_full, error.what()};
} catch (const std::exception& error) {
  return {Kind::failure, error.what()};
}

void InstanceMessage::persist(Archive& archive) {
  Totals& totals = status.totals;
  archive(kind, text, session_execs, exhausted);
  archive(totals.seconds, totals.execs, totals.cycles, totals.cycles_without_finds,
          totals.last_find, totals.last_crash, totals.last_hang);
  archive(status.fuzzer, status.command, status.execs_per_second, status.final, status.entries,
          status.pending, status.favoured, status.pending_favoured, status.current_entry,
          status.max_depth, status.crashes, status.crash_groups, status.hangs, status.flaky,
          status.edges, status.known_edges, status.unstable_edges);
  Finding& first = status.first_finding;
  archive(status.out_of_memory, status.open_findings, first.kind, first.signal, first.status,
          first.in_child);
  archive(status.facts, status.stages);
}

std::pair<MessageSocket, MessageSocket> MessageSocket::make_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start another instance");
  }
  return {MessageSocket(ends[0]), MessageSocket(ends[1])};
}

void MessageSocket::send(InstanceMessage message) const {
  message.text.resize(std::min(message.text.size(), longest_text));
  if (auto& groups = message.status.crash_groups) {
    groups->resize(std::min(groups->size(), most_crash_groups));
  }
  const bool passing = message.kind == InstanceMessage::Kind::status && !message.status.final;
  const Bytes bytes = Archive::save(message);
  // If the supervisor has gone, this process is about to.
  TEMP_FAILURE_RETRY(
      ::send(fd_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | (passing ? MSG_DONTWAIT : 0)));
}

std::optional<InstanceMessage> MessageSocket::receive() {
  const ssize_t size = recv(fd_.get(), nullptr, 0, MSG_DONTWAIT | MSG_PEEK | MSG_TRUNC);
  if (size == 0) fd_ = {};
  if (size <= 0) return std::nullopt;
  Bytes bytes(static_cast<std::size_t>(size));
  InstanceMessage message;
  const bool whole = recv(fd_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT) == size &&
                     Archive::load(bytes, message);
  return whole ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace braid::framework
