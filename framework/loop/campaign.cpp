#include <braid/framework/loop/campaign.hpp>

#include <algorithm>
#include <ctime>
#include <limits>
#include <random>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/cluster/address.hpp>
#include <braid/framework/store/status_files.hpp>
#include <braid/framework/team/instance.hpp>

namespace braid::framework::loop {
namespace {

// In seconds.
constexpr double status_period = 0.25;
constexpr double speed_period = 1;
constexpr double files_period = 5;
constexpr double one_path_patience = 2;

constexpr std::uint64_t few_runs = 100;

std::string_view name_of(Role role) {
  constexpr std::array names = {"stage", "mutator", "feedback", "observer", "monitor", "technique"};
  return names[static_cast<std::size_t>(role)];
}

}  // namespace

Campaign::Campaign(std::string name)
    : name_(std::move(name)), session_{settings_, {}, [this] { return should_stop(); }} {
  declare_campaign_options(declarations_, settings_);
  declare_target_options(declarations_, settings_.target);
  between_stages_.name = "resume";  // Nothing else runs inputs outside a stage.
  importing_.name = "siblings";
  session_.notice = [this](const std::string& line) {
    if (instance_ && instance_->loading) instance_->loading->erase();
    display_.notice(line);
  };
}

Campaign::~Campaign() = default;

bool Campaign::read_command_line(int argc, const char* const* argv, Dialect dialect) {
  dialect.holds_target = holds_target_;
  bool list = false;
  declarations_.begin_part("Campaign");
  declarations_.option({"--disable", "A,B", "Switch parts off"}, [this](const std::string& names) {
    for (const std::string& name : split(names, ",")) declarations_.disable(name);
  });
  declarations_.option({"--list-parts", "", "Print the names that --disable takes"}, list);
  declarations_.begin_part("Compatibility");
  if (dialect.declare) dialect.declare(declarations_, settings_);

  auto command = braid::read_command_line(argc, argv, dialect, declarations_);
  if (!command) return false;
  command_line_ = split(name_, " ");
  command_line_.insert(command_line_.end(), argv + std::min(argc, 1), argv + argc);
  if (list) {
    list_parts();
    return false;
  }
  settings_.target.command = std::move(*command);
  if (dialect.finish) dialect.finish(settings_);
  if (settings_.target.command.empty() && !settings_.output.empty()) take_stored_target();
  if (!settings_.random_seed) settings_.random_seed = std::random_device{}();

  const std::string example =
      fmt::format("as in: {} -i seeds -o out{}", name_, holds_target_ ? "" : " -- readelf -a @@");
  if (settings_.target.command.empty()) throw UsageError("name the program to test, " + example);
  if (settings_.output.empty()) throw UsageError("name an output directory with -o, " + example);
  if (dialect.check && !dialect.check(settings_)) return false;
  if (settings_.jobs > 1 && !settings_.target.file.empty()) {
    throw UsageError(
        "the instances of -j cannot share the one path of --file; give the target @@ instead, with "
        "--extension if the name matters, or leave out -j");
  }
  return true;
}

void Campaign::list_parts() const {
  for (const auto& [role, slot] : declarations_.switches()) {
    if (isatty(STDOUT_FILENO) != 0) {
      fmt::print("{:<28}{}\n", slot->name, name_of(role));
    } else {
      fmt::print("{}\n", slot->name);
    }
  }
}

void Campaign::give_verdict() const {
  const FindingPolicy& policy = settings_.findings;
  const std::uint64_t count = last_status_.open_findings;
  if (!policy.fail || count == 0) return;
  throw FailedOnFindings(
      fmt::format("{}{} in {}", counted(count, "finding"),
                  policy.known_files.empty() ? "" : " that --known does not list",
                  quoted(settings_.output)),
      policy.status_for(last_status_.first_finding));
}

std::uint64_t Campaign::execs_left() const {
  if (!settings_.execs) return std::numeric_limits<std::uint64_t>::max();
  return *settings_.execs - std::min(*settings_.execs, session_execs());
}

double Campaign::session_seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

bool Campaign::enough_runs_to_judge() const { return session_execs() >= few_runs; }

bool Campaign::long_enough_to_judge() const {
  return enough_runs_to_judge() && session_seconds() >= one_path_patience;
}

void Campaign::warn_of_one_path(std::string_view target_said) const {
  if (!instance_->is_first()) return;
  session_.notice(fmt::format(
      "warning: all {} have taken the same path, so the target may be rejecting its command line "
      "or the seeds; check them with `braid run --show-output`{}",
      counted(session_execs(), "run"), target_said));
}

void Campaign::count_turn(std::size_t corpus_size) {
  if (++turns_in_cycle_ < corpus_size) return;
  const std::size_t entries = output_->files(Folder::queue).size();
  ++totals_.cycles;
  totals_.cycles_without_finds =
      entries == entries_at_cycle_ ? totals_.cycles_without_finds + 1 : 0;
  entries_at_cycle_ = entries;
  turns_in_cycle_ = 0;
}

SlotState& Campaign::switch_stage(SlotState& stage) {
  const double now = session_seconds();
  stage_->effort.seconds += now - std::exchange(stage_since_, now);
  return *std::exchange(stage_, &stage);
}

Origin Campaign::origin(const EntryInfo& parent, std::string_view provenance) const {
  if (!provenance.empty()) return {fmt::format("{},{}", provenance, moment()), 1, &stage_->effort};
  const std::uint32_t source = parent.file.value_or(parent.source);
  return {fmt::format("src:{:06},{},op:{}", source, moment(), stage_->name), parent.depth + 1,
          &stage_->effort, source, parent.transient() ? std::nullopt : std::optional(parent.id)};
}

std::string Campaign::moment() const {
  return fmt::format("time:{:.0f},execs:{}", (seconds_at_start_ + session_seconds()) * 1000,
                     totals_.execs);
}

std::uint32_t Campaign::save_entry(std::string_view label, ByteView input, bool is_find) {
  const std::uint32_t number = output_->add(Folder::queue, label, input);
  if (is_find) {
    const double now = seconds_at_start_ + session_seconds();
    totals_.longest_without_find =
        std::max(totals_.longest_without_find, now - totals_.seconds_at_last_find);
    totals_.seconds_at_last_find = now;
    totals_.last_find = std::time(nullptr);
    stop_.note_find();
  }
  if (is_find && stage_ != &importing_) {
    instance_->journal().announce(output_->files(Folder::queue).at(number).filename().native());
  }
  output_->check_room();  // At once, so that the rest of the reserve is left for the statistics.
  return number;
}

void Campaign::rewrite_entry(const EntryInfo& entry, ByteView input) {
  if (!entry.file) return;
  instance_->journal().equate(content_hash(input), entry.hash);
  output_->rewrite(Folder::queue, *entry.file, input);
}

void Campaign::publish(Status& status) {
  const double now = session_seconds();
  next_status_ = now + status_period;
  switch_stage(*stage_);
  totals_.seconds = seconds_at_start_ + now;
  totals_.next_entry = output_->next_number(Folder::queue);
  if (now - speed_measured_at_ >= speed_period) {
    speed_ = static_cast<double>(totals_.execs - execs_when_measured_) / (now - speed_measured_at_);
    speed_measured_at_ = now;
    execs_when_measured_ = totals_.execs;
  }

  status.fuzzer = name_;
  status.command = printable(fmt::to_string(fmt::join(settings_.target.command, " ")));
  status.totals = totals_;
  status.execs_per_second =
      status.final || speed_ == 0 ? static_cast<double>(session_execs()) / now : speed_;
  status.entries = output_->files(Folder::queue).size();
  findings_->report(status);
  for (const auto& [role, slot] : declarations_.switches()) {
    if (role == Role::stage && slot->enabled) status.stages.emplace_back(slot->name, slot->effort);
  }

  stop_.note(status);
  show(status);
  if (status.final || now >= next_files_) write_statistics(status);
  if (!status.final) output_->check_room();
}

void Campaign::show(const Status& status) {
  last_status_ = status;
  display_.update(status);
}

void Campaign::write_statistics(const Status& status) {
  next_files_ = session_seconds() + files_period;
  output_->put("stats.json", view_of(stats_json(status, declarations_)));
  output_->put("fuzzer_stats",
               view_of(fuzzer_stats(status, settings_.target,
                                    {detail::cluster::without_credentials(command_line_),
                                     census_of(output_->files(Folder::queue)), slowest_run_})));
  output_->append("plot_data", view_of(plot_row(status)));
}

void Campaign::save_state(SavedState state) {
  std::tuple setup{Setup::of(session_, declarations_), code_->libraries()};
  state.put(SavedState::campaign, setup);
  output_->put("state", state.encode(), Outlasts::power_cut);
  instance_->siblings().save_bookmarks();
  next_state_ = session_seconds() + state_period;
}

}  // namespace braid::framework::loop
