// Turns what the user asked for into what the emulator is to run, or says why it cannot be run.
#pragma once

#include <string>

#include <braid/emulator/protocol/launch.hpp>
#include <braid/executors/target/script.hpp>
#include <braid/framework/settings.hpp>

namespace braid::detail {

// Throws UsageError. Each fuzzed argument gets a placeholder.
[[nodiscard]] protocol::Launch plan_launch(const Target& target,
                                           const executor_support::Executable& executable,
                                           const Sysroot& root,
                                           const std::string& temporary_folder);

}  // namespace braid::detail
