// What a part is given when it starts. It lasts as long as the campaign.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <braid/base/records/socket_endpoint.hpp>
#include <braid/framework/settings.hpp>

namespace braid {

struct Session {
  const Settings& settings;

  // Tells the user something, in one line.
  std::function<void(const std::string&)> notice;

  // True once the user has asked to stop, or the time is up. For parts that can wait a long time.
  std::function<bool()> should_stop;

  // Tells one target from another: the content_hash of its file.
  std::uint64_t program_hash = 0;

  // Where the target takes its input as messages, if it does. The executor finds that out as it
  // starts, or in its first runs, so a part looks here when it needs to know and keeps no copy.
  mutable std::optional<SocketEndpoint> socket = std::nullopt;
};

}  // namespace braid
