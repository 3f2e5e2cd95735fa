// Runs the commands of one trial, side by side, within a keeper.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <braid/base/process/interrupt.hpp>

#include "ablate/running/launch.hpp"

namespace braid::ablate {

struct Performance {
  std::vector<Launch> launches;
  std::filesystem::path logs;  // The folder for what each prints.
  // Then they are stopped. Without it, they are stopped when the first in the list ends.
  std::optional<std::uint64_t> seconds;
};

// Returns once no process is left. Throws std::runtime_error if one fails before it is told to
// stop, and Stopped on an interrupt.
void perform(const Performance& performance, const Interrupt& interrupt);

// Gives this process the environment, and nothing else.
void adopt_environment(const Words& variables);

// Does nothing if there are none.
void bind_to_cores(std::span<const std::size_t> cores);

}  // namespace braid::ablate
