#include <braid/executors/qemu/detail/sockets/socket_choice.hpp>

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/detail/checked_records.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::detail {
namespace {

using Verdict = protocol::SocketReport::Verdict;

std::vector<std::string> names_in(protocol::Endpoints& endpoints) {
  std::vector<std::string> names;
  for (const protocol::Endpoint& each : endpoints.filled()) {
    names.push_back(printable(endpoint_of(each).name()));
  }
  return names;
}

std::string as_list(std::vector<std::string> names) {
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : fmt::format("{} and {}", fmt::join(names, ", "), last);
}

}  // namespace

protocol::SocketConfig socket_config(const Target& target) {
  using enum protocol::SocketInput;
  Target without_socket = target;
  without_socket.socket.clear();
  const bool has_other_input = !executor_support::takes_input_on_stdin(without_socket) ||
                               !target.fuzzed_arguments.empty() || !target.calls.empty();
  if (target.socket.empty()) {
    const bool are_real = target.has_real_network();
    return {has_other_input || are_real ? no : maybe, false, are_real, {}};
  }
  if (has_other_input) {
    throw UsageError(
        "with --socket the input goes to that socket alone; leave out @@, --file, --fuzz-args and "
        "--call, or else --socket");
  }
  const SocketEndpoint wanted = SocketEndpoint::parse(target.socket);
  protocol::SocketConfig config{
      yes, true, target.allow_network, {wanted.transport, wanted.port, false, {}}};
  config.endpoint.address.set(wanted.address);
  return config;
}

SocketEndpoint endpoint_of(const protocol::Endpoint& endpoint) {
  return {std::min(endpoint.transport, SocketEndpoint::Transport::unix_packets), endpoint.port,
          std::string(endpoint.address.get()), checked(endpoint.target_is_client)};
}

std::optional<SocketEndpoint> socket_in_use(const protocol::SocketConfig& config,
                                            const protocol::SocketReport& report) {
  if (report.verdict == Verdict::chosen) return endpoint_of(report.chosen);
  if (config.input == protocol::SocketInput::yes) return endpoint_of(config.endpoint);
  return std::nullopt;
}

std::string take_conversation(protocol::Transcript& transcript) {
  const std::span text = transcript.text.filled();
  std::string lines(text.begin() + std::min<std::ptrdiff_t>(transcript.greeting, std::ssize(text)),
                    text.end());
  if (std::exchange(transcript.speaker, '\0') != '\0') lines += '\n';
  transcript.text.claimed = transcript.greeting;
  return lines;
}

std::optional<std::string> explain_socket_failure(const Target& target,
                                                  protocol::SocketReport& report) {
  const std::string name = quoted(target.command.front());
  const std::vector<std::string> offered = names_in(report.offered);
  if (report.verdict == Verdict::ambiguous && !offered.empty()) {
    return fmt::format("{} listens on {}; choose the one that gets the input, as in --socket {}",
                       name, as_list(offered), shell_word(offered.front()));
  }
  if (report.verdict == Verdict::unread) {
    const std::string_view words = report.last_words.get();
    return fmt::format(
        "{} never reads from {}{}; check that its configuration lets in a peer on this machine{}",
        name, printable(endpoint_of(report.chosen).name()),
        words.empty() ? "" : ", after it has sent " + quoted(words),
        target.allow_network ? "" : ", and give --allow-network if it needs another service");
  }
  if (report.verdict != Verdict::absent) return std::nullopt;
  const std::string advice = advice_on_sockets(target, report);
  return fmt::format("{} waits, but neither listens on {} nor connects to it{}", name,
                     printable(target.socket),
                     advice.empty() ? "; check --socket against its configuration" : advice);
}

std::string advice_on_sockets(const Target& target, protocol::SocketReport& report) {
  if (target.has_real_network() && executor_support::takes_input_on_stdin(target)) {
    return "; if it is a server or a client, give --socket, since its sockets are otherwise real";
  }
  if (report.verdict == Verdict::chosen) return {};
  if (const auto offered = names_in(report.offered); !offered.empty()) {
    return fmt::format("; it listens on {}, so give --socket {}", as_list(offered),
                       shell_word(offered.front()));
  }
  const std::vector<std::string> sought = names_in(report.sought);
  if (sought.empty()) return {};
  return fmt::format("; it tries to reach {}, so if it is a client, give --socket {}",
                     as_list(sought), shell_word(sought.back()));
}

std::string notice_of_choice(protocol::SocketReport& report) {
  const std::string chosen = printable(endpoint_of(report.chosen).name());
  std::vector<std::string> others = names_in(report.offered);
  std::erase(others, chosen);
  if (others.empty()) return "the target is a server, so the input goes to " + chosen;
  return fmt::format("the target is a server, so the input goes to {}; --socket can send it to {}",
                     chosen, fmt::join(others, " or "));
}

}  // namespace braid::detail
