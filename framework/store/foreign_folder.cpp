#include <braid/framework/store/foreign_folder.hpp>

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/finding_store.hpp>
#include <braid/framework/store/output_directory.hpp>
#include <braid/framework/store/resumption.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

constexpr std::array file_names = {"state",        "journal",      "stats.json", "target.json",
                                   "fuzzer_stats", "fuzzer_setup", "plot_data",  "cmdline",
                                   "is_main_node", ".draft",       ".synced"};

// One sign of a campaign is enough, since all its other files may have been lost.
bool holds_campaign(const fs::path& root) {
  const auto is_folder = [&](Folder folder) {
    std::error_code absent;
    return fs::is_directory(root / name_of(folder), absent);
  };
  const auto mentions = [&](const char* file, std::string_view key) {
    return stored_text(root / file).value_or("").find(key) != std::string::npos;
  };
  return std::ranges::all_of(
             std::array{Folder::queue, Folder::crashes, Folder::hangs, Folder::flaky}, is_folder) ||
         !numbered_files_in(root / name_of(Folder::queue)).empty() ||
         !numbered_files_in(root / name_of(Folder::crashes)).empty() ||
         (mentions("stats.json", "\"format_version\"") && mentions("stats.json", "\"parts\"")) ||
         mentions("target.json", "\"program_hash\"") || mentions("fuzzer_stats", "execs_done") ||
         mentions("fuzzer_setup", "# command line:");
}

}  // namespace

void refuse_foreign_folder(const fs::path& folder, std::vector<std::string> files,
                           bool queue_is_meant) {
  std::error_code absent;
  std::string in_the_way;
  for (const Folder each : all_folders) {
    const fs::path path = folder / name_of(each);
    if (each == Folder::queue && queue_is_meant) continue;
    if (fs::exists(path, absent) && !fs::is_empty(path, absent)) in_the_way = name_of(each);
  }
  files.insert(files.begin(), file_names.begin(), file_names.end());
  for (const std::string& name : files) {
    if (fs::exists(fs::symlink_status(folder / name, absent))) in_the_way = name;
  }
  if (in_the_way.empty() || holds_campaign(folder)) return;
  throw UsageError(fmt::format(
      "{} holds no campaign, and one would change its {}; give -o a new or empty folder",
      quoted(folder.native()), quoted(in_the_way)));
}

}  // namespace braid::framework
