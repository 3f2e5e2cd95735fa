#include <braid/framework/store/campaign_store.hpp>

#include <fmt/format.h>

#include <braid/framework/store/foreign_folder.hpp>
#include <braid/framework/store/stored_target.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

// In seconds.
constexpr double statistics_period = 5;
constexpr double state_period = 60;

fs::path checked_folder(const Configuration& config) {
  const Settings& settings = config.settings;
  fs::path folder = settings.output;
  if (!settings.instance.empty()) folder /= settings.instance;
  refuse_foreign_folder(folder, config.declarations.files(), settings.seeds == "-");
  return folder;
}

}  // namespace

CampaignStore::CampaignStore(const Configuration& config, const Session& session, Totals& totals)
    : output(checked_folder(config)),
      resumption(resume(output, session, config.declarations, totals)),
      findings(output, session, totals),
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
