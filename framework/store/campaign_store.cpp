#include <braid/framework/store/campaign_store.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/stored_target.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

// In seconds.
constexpr double statistics_period = 5;
constexpr double state_period = 60;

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

// Returns the instance's directory. Throws UsageError if it holds no campaign, but something that
// one would overwrite or rename. With `-i -`, the user has offered its queue.
fs::path checked_folder(const Configuration& config) {
  const Settings& settings = config.settings;
  fs::path folder = settings.output;
  if (!settings.instance.empty()) folder /= settings.instance;
  std::error_code absent;
  std::string in_the_way;
  for (const Folder each : all_folders) {
    const fs::path path = folder / name_of(each);
    if (each == Folder::queue && settings.seeds == "-") continue;
    if (fs::exists(path, absent) && !fs::is_empty(path, absent)) in_the_way = name_of(each);
  }
  std::vector<std::string> files = config.declarations.files();
  files.insert(files.begin(), file_names.begin(), file_names.end());
  for (const std::string& name : files) {
    if (fs::exists(fs::symlink_status(folder / name, absent))) in_the_way = name;
  }
  if (in_the_way.empty() || holds_campaign(folder)) return folder;
  throw UsageError(fmt::format(
      "{} holds no campaign, and one would change its {}; give -o a new or empty folder",
      quoted(folder.native()), quoted(in_the_way)));
}

}  // namespace

CampaignStore::CampaignStore(const Configuration& config, const Session& session, Totals& totals)
    : output(checked_folder(config)),
      resumption(resume(output, session, config.declarations, totals)),
      findings(output, session, totals),
      forms(output, session.settings),
      code(session, std::move(resumption.libraries)),
      config_(config),
      session_(session),
      // A saved state that is lost or outdated is replaced at the first chance.
      next_state_(resumption.memory == Resumption::Memory::intact ? state_period : 0) {
  for (const auto& [number, file] : output.files(Folder::queue)) sources_.count(file);
}

std::uint32_t CampaignStore::add_entry(std::string_view label, ByteView input) {
  const std::uint32_t number = output.add(Folder::queue, label, input);
  sources_.count(output.files(Folder::queue).at(number));
  return number;
}

void CampaignStore::write_target() {
  const Target& target = config_.settings.target;
  StoredTarget stored{target, fs::current_path(), session_.program_hash};
  if (config_.is_libfuzzer) stored.make_harness_run_a_file();
  stored.fuzzer = config_.own_command;
  stored.part_options = config_.declarations.stored_options();
  output.put("target.json", view_of(stored.encode()), Outlasts::power_cut);
  output.put("fuzzer_setup", view_of(fuzzer_setup(config_.command_line)));
  if (!fs::exists(output.root() / "plot_data")) output.put("plot_data", view_of(plot_header()));
  output.put("cmdline", view_of(fmt::format("{}\n", fmt::join(target.command, "\n"))));
}

void CampaignStore::write_statistics(const Status& status, std::chrono::nanoseconds slowest_run,
                                     double now) {
  next_statistics_ = now + statistics_period;
  const AflFigures figures{config_.command_line, sources_, slowest_run};
  output.put("stats.json", view_of(stats_json(status, config_.declarations)));
  output.put("fuzzer_stats", view_of(fuzzer_stats(status, config_.settings.target, figures)));
  output.append("plot_data", view_of(plot_row(status)));
}

void CampaignStore::write_state(SavedState state, double now) {
  next_state_ = now + state_period;
  std::tuple setup{Setup::of(session_, config_.declarations), code.libraries()};
  state.put(SavedState::campaign, setup);
  output.put("state", state.encode(), Outlasts::power_cut);
}

}  // namespace braid::framework
