// Runs one trial from start to result, as the job of a Reaper.
#pragma once

#include <filesystem>
#include <vector>

#include <braid/base/process/interrupt.hpp>

#include "ablate/running/store.hpp"

namespace braid::ablate {

// A folder for temporary files, beside the executors' own. Its name depends only on `key`, because
// a target can see the paths of its inputs.
[[nodiscard]] std::filesystem::path temporary_folder_for(std::string_view key);

// Starts afresh, and saves a result unless it is interrupted.
void run_trial(const Trial& trial, const Setup& setup, const std::vector<std::size_t>& cores,
               const Store& store, const Interrupt& interrupt);

}  // namespace braid::ablate
