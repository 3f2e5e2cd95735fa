// Turns what the user asked for into what the emulator is to run, or says why it cannot be run.
#pragma once

#include <string>

#include <braid/emulator/protocol/launch.hpp>
#include <braid/framework/settings.hpp>

namespace braid::detail {

// Throws UsageError. "@@" becomes `input_path`, and each fuzzed argument gets a placeholder.
[[nodiscard]] protocol::Launch plan_launch(const Target& target, const std::string& input_path,
                                           const std::string& temporary_folder);

}  // namespace braid::detail
