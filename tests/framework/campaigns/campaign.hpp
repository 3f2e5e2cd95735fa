// A fixture that runs `braid fuzz` on records.c, and reads what it leaves behind.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "support/targets.hpp"

namespace braid::test {

// A folder's contents, by the names of its files.
using Snapshot = std::map<std::string, std::string>;

[[nodiscard]] Snapshot snapshot_of(const std::filesystem::path& folder);
[[nodiscard]] bool includes(const Snapshot& later, const Snapshot& earlier);
[[nodiscard]] std::size_t count_in(std::string_view text, std::string_view part);
// How many of the folder's files have this in their names.
[[nodiscard]] std::size_t count_named(const std::filesystem::path& folder, std::string_view part);

// A record of this kind that takes all of its steps. It crashes if the kind is 7, 15, 23 and so on.
[[nodiscard]] std::string solved_record(unsigned kind);

struct RecordsCampaign {
  RecordsCampaign();

  // `words` is the fuzzer and its flags. What it says goes to `log()` as it says it.
  [[nodiscard]] Words command_of(const Words& words) const;
  // Unless the flags have a random seed, each command gets the next, so that a test repeats.
  [[nodiscard]] Words command(const Words& flags) const;
  // Fails the test unless it exits with this status. Returns what it said.
  std::string fuzz(const Words& flags, int status = 0) const;

  [[nodiscard]] std::string log() const { return contents_of(dir / "log"); }
  [[nodiscard]] bool has_begun(const std::string& instance = "default") const;
  [[nodiscard]] pid_t pid_of(const std::string& instance) const;

  // A number in an instance's stats.json, as in "/parts/havoc/execs".
  [[nodiscard]] std::uint64_t figure(const std::string& pointer,
                                     const std::string& instance = "default") const;

  // No process is left that has the target on its command line, as all of a campaign's do.
  [[nodiscard]] bool nothing_runs() const { return processes_with(records).empty(); }

  TempDir dir;
  std::filesystem::path out = dir / "out";
  std::filesystem::path queue = out / "default/queue";
  std::string records = dir / "records";  // A copy of the target.
  Words arguments = {"@@"};
  mutable unsigned last_seed = 100;
};

}  // namespace braid::test
