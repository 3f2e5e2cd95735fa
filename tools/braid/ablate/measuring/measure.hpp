// Measures a trial. Whichever fuzzers made a corpus, it is replayed on the same program in the same
// executor, in the order in which it was found.
#pragma once

#include <filesystem>
#include <vector>

#include <braid/framework/settings.hpp>
#include <braid/framework/store/input_files.hpp>

#include "ablate/experiment/experiment.hpp"
#include "ablate/running/result.hpp"
#include "replay/replayer.hpp"

namespace braid::ablate {

// These two throw UsageError.
[[nodiscard]] std::vector<InputFile> seeds_of(const Subject& subject);

// Reads the subject's flags, and gives the replayer those that are its own.
[[nodiscard]] Target target_of(const Subject& subject, Replayer& replayer);

// Fills in the result from the corpus in `out`. `start` is when the trial began. Throws
// std::runtime_error if there is no corpus.
void measure(const Trial& trial, const std::filesystem::path& out,
             std::filesystem::file_time_type start, Result& result);

// Adds up what the fuzzers say of themselves in fuzzer_stats and stats.json.
void read_statistics(const std::filesystem::path& out, Result& result);

}  // namespace braid::ablate
