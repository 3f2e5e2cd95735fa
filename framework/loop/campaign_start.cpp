// How a Campaign starts: its directory, its seeds, and what earlier sessions have left.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/cluster/address.hpp>
#include <braid/framework/loop/campaign.hpp>
#include <braid/framework/store/foreign_folder.hpp>
#include <braid/framework/store/seed_files.hpp>
#include <braid/framework/store/status_files.hpp>
#include <braid/framework/store/stored_target.hpp>
#include <braid/framework/team/instance.hpp>

namespace braid::framework::loop {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_skips_shown = 20;

std::optional<StoredTarget> target_stored_by(const Team& team) {
  return StoredTarget::decode(stored_text(team.folder(Team::first) / "target.json").value_or(""));
}

}  // namespace

void Campaign::take_stored_target() {
  std::optional<StoredTarget> stored = target_stored_by(Team(settings_));
  if (!stored) return;
  // The default is stored as if it had been given, and would keep slow runs from being cut short.
  std::optional<std::uint64_t>& timeout = stored->target.timeout_ms;
  if (timeout == Target::default_timeout_ms) timeout.reset();
  const bool has_argv0 = !stored->target.argv0.empty() || !settings_.target.argv0.empty();
  settings_.target = stored->overridden_by(settings_.target);
  // One that only stands for the old relative path would make this another target to its cluster.
  if (!has_argv0) settings_.target.argv0.clear();
}

SavedState Campaign::open(const std::string& program) {
  if (!instance_) instance_ = std::make_unique<Instance>(settings_);
  session_.program_hash = hash_of_program(program);
  std::ranges::for_each(declarations_.ignored_flags(), session_.notice);

  list_seeds();
  const fs::path root = settings_.output;
  const fs::path folder = settings_.instance.empty() ? root : root / settings_.instance;
  refuse_foreign_folder(folder, settings_.seeds == "-");
  output_.emplace(folder);
  Resumption resumption = resume(*output_, session_, declarations_, totals_);
  seconds_at_start_ = totals_.seconds;
  execs_at_start_ = execs_when_measured_ = totals_.execs;
  // Unless it is still true, the state on disk is replaced at the first chance.
  if (resumption.memory == Resumption::Memory::intact) next_state_ = state_period;

  const auto& queue = output_->files(Folder::queue);
  if (queue.empty() && settings_.seeds == "-") {
    throw UsageError(fmt::format("-i - resumes a campaign, but {} holds none; give -i some seeds",
                                 quoted(output_->root().native())));
  }
  if (queue.empty() && seeds_.empty() && !settings_.seeds.empty()) {
    throw UsageError(fmt::format("there are no seeds in {}; put a file there, or leave out -i",
                                 quoted(settings_.seeds)));
  }
  if (settings_.target.extension.empty()) choose_extension();
  instance_->join(session_, *output_, resumption);

  findings_.emplace(*output_, session_, totals_);
  target_changed_ = resumption.target_changed;
  code_.emplace(session_, std::move(resumption.libraries));
  // The others have yet to start, and some of an earlier, larger team never will.
  for (const Member member : instance_->team().members()) {
    if (member == Team::first || !instance_->opens_the_campaign()) continue;
    findings_->take_over_spool_of(instance_->team().folder(member));
  }

  const std::size_t files = queue.size() + seeds_.size() + saved_findings().size();
  if (instance_->opens_the_campaign()) {
    instance_->loading.emplace(queue.empty() ? "running the seeds" : "resuming", files);
  }
  return std::move(resumption.state);
}

void Campaign::list_seeds() {
  if (settings_.seeds.empty() || settings_.seeds == "-") return;
  seeds_ = list_seed_files(settings_.seeds);
  for (const InputFile& seed : seeds_) {
    std::error_code absent;
    if (!fs::equivalent(seed.path, settings_.target.file, absent)) continue;
    throw UsageError(
        fmt::format("the seed {} is also where each input is written; copy it elsewhere for -i",
                    quoted(seed.path.native())));
  }
}

// That of the seeds; without any, the one that the campaign has had, or that its names show.
void Campaign::choose_extension() {
  std::vector<InputFile> models = seeds_;
  if (models.empty()) {
    if (const auto stored = target_stored_by(instance_->team())) {
      settings_.target.extension = stored->target.extension;
      return;
    }
    for (const auto& [number, file] : output_->files(Folder::queue)) models.push_back({file, {}});
  }
  settings_.target.extension = usual_extension(models);
}

void Campaign::count_loaded() {
  if (instance_->loading) instance_->loading->advance();
}

void Campaign::begin(std::size_t resumed_entries, std::size_t seeds, std::size_t edges) {
  instance_->loading.reset();
  if (skip_reasons_.size() > max_skips_shown) {
    session_.notice(fmt::format("skipped {} more", skip_reasons_.size() - max_skips_shown));
  }
  if (instance_->opens_the_campaign()) {
    const Team& team = instance_->team();
    const std::string inputs = resumed_entries > 0
                                   ? "resuming from " + counted(resumed_entries + seeds, "entry")
                                   : "starting from " + counted(seeds, "seed");
    std::string folders = output_->root();
    if (team.size() > 1) {
      folders += (team.size() > 2 ? " ... " : " and ") + team.folder(team.size()).native();
    }
    session_.notice(fmt::format("{} with {} (--seed {}); results go to {}", inputs,
                                counted(edges, "edge"), settings_.random_seed.value_or(0),
                                printable(folders)));
  }
  if (settings_.is_main) instance_->become_main(*output_);
  instance_->journal().announce_all();
  entries_at_cycle_ = resumed_entries;
  stop_.note_find();
}

void Campaign::record_target() {
  StoredTarget stored{settings_.target, fs::current_path(), session_.program_hash};
  const auto is_of_libfuzzer = [](const auto& each) { return each.flag.names == "--libfuzzer"; };
  if (holds_target_ && std::ranges::any_of(declarations_.options(), is_of_libfuzzer)) {
    stored.make_harness_run_a_file();
  }
  output_->put("target.json", view_of(stored.encode()), Outlasts::power_cut);
  output_->put("fuzzer_setup",
               view_of(fuzzer_setup(detail::cluster::without_credentials(command_line_))));
  if (!fs::exists(output_->root() / "plot_data")) output_->put("plot_data", view_of(plot_header()));
  output_->put("cmdline", view_of(fmt::format("{}\n", fmt::join(settings_.target.command, "\n"))));
}

std::optional<Bytes> Campaign::read_input(const InputFile& file) {
  try {
    Bytes input = read_file(file.path, settings_.target.max_len);
    if (!input.empty()) return padded(std::move(input), settings_);
    skip_input(file, "is empty");
  } catch (const std::system_error& error) {
    skip_input(file, error.code() == std::errc::file_too_large
                         ? fmt::format("is larger than --max-len {}", settings_.target.max_len)
                         : fmt::format("cannot be read ({})", error.code().message()));
  }
  return std::nullopt;
}

void Campaign::skip_input(const InputFile& file, std::string_view reason) {
  skip_reasons_.emplace_back(reason);
  if (skip_reasons_.size() <= max_skips_shown) {
    session_.notice(fmt::format("skipped {}: it {}", quoted(file.name), reason));
  }
}

void Campaign::skip_input(const InputFile& file, const Execution& run) {
  if (!run.failed()) return skip_input(file, "does not crash the target");
  const std::string reason =
      run.outcome == Outcome::crash ? fmt::format("crashes the target ({})", run.finding().text())
      : run.outcome == Outcome::timeout
          ? fmt::format("times out (--timeout {})", settings_.target.time_limit_ms())
          : "runs out of memory";
  skip_reasons_.push_back(reason);
  if (skip_reasons_.size() <= max_skips_shown) {
    session_.notice(fmt::format("{} is not fuzzed: it {}", quoted(file.name), reason));
  }
}

void Campaign::fail_without_inputs(std::string_view target_said) const {
  const std::set<std::string> reasons(skip_reasons_.begin(), skip_reasons_.end());
  const auto any = [&](std::string_view start) {
    return std::ranges::any_of(reasons, [&](auto& reason) { return reason.starts_with(start); });
  };
  const bool has_findings = any("crashes") || any("times out") || any("runs out");
  const std::string_view advice =
      any("is larger")            ? "raise --max-len, or give -i a smaller seed"
      : settings_.explore_crashes ? "to explore crashes, give -i an input that crashes"
      : any("times out")          ? "raise --timeout, or give -i a seed on which the target exits"
      : has_findings              ? "give -i a seed on which the target exits by itself"
                                  : "give -i a seed that the target can be run on";
  throw UsageError(fmt::format("no seed is usable: each one {}{}; {}{}", fmt::join(reasons, " or "),
                               has_findings
                                   ? ", as does all else that was tried, and those are saved in " +
                                         quoted(output_->root().native())
                                   : "",
                               advice, has_findings ? target_said : ""));
}

void Campaign::stopped_while_starting() const {
  if (instance_ && !instance_->opens_the_campaign()) return;
  if (stop_.out_of_time()) {
    throw std::runtime_error(
        "nothing was fuzzed: the time ran out while the target started or the stored inputs ran; "
        "give the campaign more time");
  }
  const std::string message = "nothing was fuzzed: the campaign was stopped while it started";
  if (settings_.findings.fail) throw std::runtime_error(message);
  session_.notice(message);
}

}  // namespace braid::framework::loop
