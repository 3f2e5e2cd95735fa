// Lines for a POSIX shell that repeat a finding. Each works from any directory, holds only
// printable text, and leaves the finding's file as it is. None holds the value of a variable that
// was passed by name.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <braid/framework/settings.hpp>

namespace braid {

// Both take the current directory for the one that the campaign was started in.

// Through `braid run`.
[[nodiscard]] std::string emulator_command(const Target& target, const std::filesystem::path& input,
                                           const Finding& finding);

// The program alone, as for a debugger. `on_copy` is for one that changes its input. Nothing if a
// shell cannot set one of the target's variables.
[[nodiscard]] std::optional<std::string> native_command(const Target& target,
                                                        const std::filesystem::path& input,
                                                        FindingKind kind, bool on_copy);

}  // namespace braid
