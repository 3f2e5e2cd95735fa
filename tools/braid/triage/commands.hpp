// Lines for a POSIX shell that repeat a finding. Each works from any directory, holds only
// printable text, and leaves the finding's file as it is. None holds the value of a variable that
// was passed by name.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <braid/base/records/socket_endpoint.hpp>
#include <braid/framework/settings.hpp>

namespace braid {

// Both functions assume that the current directory is the one in which the campaign was started.

// A command that repeats the finding through `braid run`.
[[nodiscard]] std::string emulator_command(const Target& target, const std::filesystem::path& input,
                                           const Finding& finding);

// A command that runs the program alone, as for a debugger. Set `on_copy` if the program changes
// its input. Returns nothing if a shell cannot set one of the variables. With a `socket`, it
// runs in a network namespace, and a script sends it the messages.
[[nodiscard]] std::optional<std::string> native_command(
    const Target& target, const std::filesystem::path& input, FindingKind kind, bool on_copy,
    const std::optional<SocketEndpoint>& socket);

}  // namespace braid
