// An instance's findings on the disk. A candidate is a run that looks like a finding and has yet to
// be confirmed. It waits in spool/, and goes from there to the folder of its kind, or to flaky/.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <braid/base/records/coverage.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/status.hpp>
#include <braid/framework/store/entry_name.hpp>
#include <braid/framework/store/in_flight.hpp>
#include <braid/framework/store/output_directory.hpp>

namespace braid::framework {

struct Candidate {
  std::uint32_t number = 0;  // In spool/.
  std::string label;         // The part of its name that says where it came from.
  Bytes input;
  std::string kind;  // The fields of its name that say how it failed.

  [[nodiscard]] bool is_hang() const { return field_of(kind, "kind") == "hang"; }
  [[nodiscard]] bool is_deadlock() const { return field_of(kind, "cause") == "deadlock"; }
  [[nodiscard]] bool is_seed() const { return label.find("orig:") != std::string::npos; }

  // Empty unless it is an oracle's finding.
  [[nodiscard]] std::string oracle() const { return std::string(field_of(kind, "by")); }
};

struct SavedFinding {
  Folder folder;
  std::filesystem::path file;
  bool is_own;  // As opposed to another instance's.
  bool counts;  // For --fail-on-findings.
};

inline constexpr std::array finding_folders = {Folder::crashes, Folder::hangs, Folder::oom};

[[nodiscard]] Folder folder_for(const Finding& finding);

// The files whose names start with "id:", in order. A folder that cannot be read has none.
[[nodiscard]] std::vector<std::filesystem::path> numbered_files_in(
    const std::filesystem::path& folder);

class FindingStore {
 public:
  FindingStore(OutputDirectory& output, const Session& session, Totals& totals);

  [[nodiscard]] InFlight& in_flight() { return in_flight_; }

  [[nodiscard]] Candidate spool(const Finding& finding, std::string label, ByteView input);
  // Nothing if the file cannot be read.
  [[nodiscard]] std::optional<Candidate> spooled(std::uint32_t number) const;
  [[nodiscard]] std::vector<std::uint32_t> waiting() const;
  // Moves another instance's candidates into this spool. That instance must not be running.
  void take_over_spool_of(const std::filesystem::path& instance);

  // Each of these takes the candidate out of the spool.

  // Returns the new file, or nothing if the same input was saved before.
  std::optional<std::filesystem::path> save(const Candidate& candidate, const Finding& confirmed);
  // Only the first few flaky runs of a group get a file, and any that takes a new edge.
  void save_as_flaky(const Candidate& candidate, const Finding& seen, Coverage coverage);
  void save_as_flaky(const Candidate& candidate);
  void discard(const Candidate& candidate);

  [[nodiscard]] bool has(const Finding& finding, ByteView input) const;

  // Whether so many runs of its group have failed to repeat that this one probably will too.
  [[nodiscard]] bool is_often_flaky(const Finding& finding) const;

  // An open finding is a saved one that counts for --fail-on-findings.
  void count_as_open(const Finding& finding);
  // Counts the candidates that are left in the spool as open, and tells the user of them.
  void count_waiting();
  [[nodiscard]] std::uint64_t open() const { return open_; }

  // Nothing if the file cannot be read, or is larger than --max-len.
  [[nodiscard]] std::optional<Bytes> read(const std::filesystem::path& file) const;

  void report(Status& status) const;

 private:
  void announce(const Finding& finding, const std::filesystem::path& file);

  OutputDirectory& output_;
  const Session& session_;
  Totals& totals_;
  InFlight in_flight_;
  std::set<std::pair<Folder, std::uint64_t>> saved_;  // By the hash of the input.
  std::set<std::uint64_t> groups_;
  std::map<Finding, int> flaky_;
  EdgeSet flaky_edges_;
  std::uint64_t open_ = 0;
  Finding first_open_;
};

}  // namespace braid::framework
