#include "campaign.hpp"

#include <algorithm>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

namespace braid::test {

namespace fs = std::filesystem;

Snapshot snapshot_of(const fs::path& folder) {
  Snapshot files;
  if (!fs::exists(folder)) return files;
  for (const fs::path& file : files_in(folder)) files[file.filename()] = contents_of(file);
  return files;
}

bool includes(const Snapshot& later, const Snapshot& earlier) {
  return std::ranges::includes(later, earlier);
}

std::size_t count_in(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

std::size_t count_named(const fs::path& folder, std::string_view part) {
  if (!fs::exists(folder)) return 0;
  return static_cast<std::size_t>(std::ranges::count_if(
      files_in(folder),
      [&](const fs::path& file) { return contains(file.filename().native(), part); }));
}

std::string solved_record(unsigned kind) {
  const unsigned value = 0x4001 + kind * 151;
  return {static_cast<char>(kind), static_cast<char>(kind * 7 + 1), static_cast<char>(value),
          static_cast<char>(value >> 8)};
}

RecordsCampaign::RecordsCampaign() {
  fs::copy_file(target("campaign_records"), records);
  dir.write("log", "");
  fs::create_directory(dir / "tmp");
}

Words RecordsCampaign::command_of(const Words& words) const {
  return Words{"env", "TMPDIR=" + dir / "tmp", "sh", "-c", R"(exec "$@" 2>"$0")", dir / "log"} +
         words + Words{"--no-affinity", "--", records} + arguments;
}

Words RecordsCampaign::command(const Words& flags) const {
  Words fuzzer = {program("braid"), "fuzz", "-o", out};
  if (std::ranges::count(flags, "--seed") == 0) {
    fuzzer = fuzzer + Words{"--seed", std::to_string(++last_seed)};
  }
  return command_of(fuzzer + flags);
}

std::string RecordsCampaign::fuzz(const Words& flags, int status) const {
  const Finished fuzzer = run_command(command(flags));
  REQUIRE_MESSAGE(fuzzer.status == status, log());
  return log();
}

bool RecordsCampaign::has_begun(const std::string& instance) const {
  return fs::exists(out / instance / "fuzzer_stats");
}

pid_t RecordsCampaign::pid_of(const std::string& instance) const {
  const std::string text = contents_of(out / instance / "fuzzer_stats");
  return std::stoi(text.substr(text.find(':', text.find("fuzzer_pid")) + 1));
}

std::uint64_t RecordsCampaign::figure(const std::string& pointer,
                                      const std::string& instance) const {
  using nlohmann::json;
  return json::parse(contents_of(out / instance / "stats.json")).at(json::json_pointer(pointer));
}

}  // namespace braid::test
