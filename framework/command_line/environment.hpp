// The part of the user's environment that a target gets without asking. It is stored with a
// campaign, so it holds only variables whose values are no secret.
#pragma once

#include <string>
#include <vector>

namespace braid {

// This variable lists more names for the base environment, with commas between them. `braid ablate`
// sets it, so that an experiment's `env` reaches the targets of whatever command it runs.
inline constexpr const char* base_additions_variable = "BRAID_BASE_ENV";

// As NAME=VALUE, from this process's environment, and sorted.
[[nodiscard]] std::vector<std::string> base_environment();

}  // namespace braid
