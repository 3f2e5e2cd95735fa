// One trial from start to result. This is a keeper's job.
#pragma once

#include <filesystem>
#include <vector>

#include <braid/base/process/interrupt.hpp>

#include "ablate/running/store.hpp"

namespace braid::ablate {

// A folder for temporary files, in the place where executors put theirs, that depends only on
// `key`. Inputs get their paths from it, and a target can see those.
[[nodiscard]] std::filesystem::path temporary_folder_for(std::string_view key);

// Starts afresh, and saves a result unless it is interrupted.
void run_trial(const Trial& trial, const Setup& setup, const std::vector<std::size_t>& cores,
               const Store& store, const Interrupt& interrupt);

}  // namespace braid::ablate
