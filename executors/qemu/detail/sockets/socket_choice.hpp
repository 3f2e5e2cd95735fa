// Which socket gets the input, if any: what the runtime is told, and what it reports back.
#pragma once

#include <optional>
#include <string>

#include <braid/base/records/socket_endpoint.hpp>
#include <braid/emulator/protocol/protocol.hpp>
#include <braid/framework/settings.hpp>

namespace braid::detail {

// Throws a UsageError if the input is also to go elsewhere.
[[nodiscard]] protocol::SocketConfig socket_config(const Target& target);

[[nodiscard]] SocketEndpoint endpoint_of(const protocol::Endpoint& endpoint);

// Nothing if the input goes to no socket.
[[nodiscard]] std::optional<SocketEndpoint> socket_in_use(const protocol::SocketConfig& config,
                                                          const protocol::SocketReport& report);

// The lines that runs have added since the last time.
[[nodiscard]] std::string take_conversation(protocol::Transcript& transcript);

// Nothing unless the report says why the target cannot be given its input.
[[nodiscard]] std::optional<std::string> explain_socket_failure(const Target& target,
                                                                protocol::SocketReport& report);

// What to add to another error of a target that has sockets, and what to say of a choice.
[[nodiscard]] std::string advice_on_sockets(const Target& target, protocol::SocketReport& report);
[[nodiscard]] std::string notice_of_choice(protocol::SocketReport& report);

}  // namespace braid::detail
