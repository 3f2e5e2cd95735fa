// The findings that --known excuses from --fail-on-findings.
//
// A fingerprint is a hash that stands for a finding's cause. A finding has several, which survive
// different changes to the program, and it is known if any of them is.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

namespace braid {

using Fingerprints = std::vector<std::uint64_t>;

// The fingerprints of one finding. There are two lists, because some fingerprints are safe to match
// in one direction only.
struct Identity {
  Fingerprints listed;  // What a file of known findings holds for this one.
  Fingerprints sought;  // It is known if the file holds any of these.

  void add(std::uint64_t fingerprint) {
    listed.push_back(fingerprint);
    sought.push_back(fingerprint);
  }
};

class KnownFindings {
 public:
  KnownFindings() = default;

  // Each file is output of `braid triage --json`. Throws UsageError if one is not.
  explicit KnownFindings(std::span<const std::string> files);

  [[nodiscard]] bool empty() const { return fingerprints_.empty(); }
  [[nodiscard]] bool contains(const Fingerprints& finding) const;

 private:
  std::unordered_set<std::uint64_t> fingerprints_;
};

}  // namespace braid
