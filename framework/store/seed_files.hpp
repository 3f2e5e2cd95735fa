// Where a campaign's first inputs come from.
#pragma once

#include <braid/base/bytes.hpp>
#include <braid/framework/settings.hpp>
#include <braid/framework/store/input_files.hpp>
#include <braid/framework/store/output_directory.hpp>

namespace braid::framework {

// As list_input_files, but from the output directory of Braid or AFL++ it takes only the queues.
[[nodiscard]] std::vector<InputFile> list_seed_files(const std::filesystem::path& source);

// The seeds that -i names. Throws UsageError.
[[nodiscard]] std::vector<InputFile> list_seeds(const Settings& settings);

// For a campaign that has no seeds: throws UsageError if -i was given and the queue is empty too.
void check_start_without_seeds(const Settings& settings, const OutputDirectory& output);

// The usual extension of the seeds. Without seeds it is the one that the first instance has stored,
// or else the one that the names in the queue show.
[[nodiscard]] std::string input_extension(std::vector<InputFile> seeds,
                                          const OutputDirectory& output,
                                          const std::filesystem::path& first_instance);

// The seed of a campaign that is given none.
[[nodiscard]] Bytes default_seed(const Settings& settings);

// Inputs to try when every seed is a finding. Prefixes of the seed come first, since they have its
// format.
[[nodiscard]] std::vector<Bytes> substitutes_for(const Bytes& seed, const Settings& settings);

}  // namespace braid::framework
