// Runs the commands of one trial, side by side, within a reaper.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <braid/base/process/interrupt.hpp>

#include "ablate/running/launch.hpp"

namespace braid::ablate {

struct CommandSet {
  std::vector<Launch> launches;
  std::filesystem::path logs;  // The folder for what each prints.
  // The commands are stopped after this time. Without it, they are stopped when the first in the
  // list ends.
  std::optional<std::uint64_t> seconds;
};

// Returns once no process is left. Throws std::runtime_error if one fails before it is told to
// stop, and Stopped on an interrupt.
void run_commands(const CommandSet& commands, const Interrupt& interrupt);

// Replaces this process's whole environment.
void adopt_environment(const Words& variables);

// Binds this process to the cores. Does nothing if the list is empty.
void bind_to_cores(std::span<const std::size_t> cores);

}  // namespace braid::ablate
