// The files that libFuzzer reads and writes, made from and into those of a campaign.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace braid::detail {

// Fills `folder` with links to the inputs in the sources, or with copies that are cut to `max_len`.
// Returns whether there were any. Throws UsageError.
bool gather_seeds(const std::vector<std::string>& sources, std::uint64_t max_len,
                  const std::filesystem::path& folder);

// Copies what the campaign in `output` has added to its queue, under the SHA-1 of each input.
void export_corpus(const std::filesystem::path& output, const std::filesystem::path& corpus);

struct ArtifactNames {
  std::string prefix;      // Of PREFIXcrash-SHA1 and the like.
  std::string exact_path;  // For the first, if given.
};

struct Artifacts {
  std::vector<std::string> crashes;  // The paths of the copies.
  bool any_flaky = false;
};

// Copies and announces each finding of the campaign.
Artifacts export_findings(const std::filesystem::path& output, ArtifactNames names);

}  // namespace braid::detail
