// `braid check`: says in seconds whether a target is ready to fuzz, and what would help.
#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/command_line/command_line.hpp>

#include "check/measurement.hpp"
#include "subcommands.hpp"
#include "support/stored_campaign.hpp"

namespace braid::check {
namespace {

struct Options {
  Settings settings;
  std::uint64_t seconds = 3;
  bool json = false;
};

// Returns false if it printed the help.
bool read_options(int argc, const char* const* argv, Options& options, Replayer& replayer) {
  constexpr std::uint64_t one_day = 86'400;
  Settings& settings = options.settings;
  Declarations declarations;
  declarations.option({"-i,--input", "DIR|FILE", "Seeds (16 zero bytes)"}, settings.seeds);
  declarations.option({"--time", "SECONDS", "How long to run them"}, options.seconds, {0, one_day});
  declarations.option({"--json", "", "Print the results as JSON"}, options.json);
  replayer.declare_emulator_flag(declarations);
  declare_target_options(declarations, settings.target);
  replayer.options.declare(declarations);
  replayer.declare_speed_ups(declarations);

  auto command = read_command_line(
      argc, argv, {"braid check", "Says whether a target is ready to fuzz, and what would help."},
      declarations);
  if (!command) return false;
  if (!complete_target(settings.target, std::move(*command), settings.seeds)) {
    throw UsageError(
        "name the program, unless the seeds lie in a campaign, as in: braid check -i seeds -- "
        "readelf -a @@");
  }
  return true;
}

std::string ending_of(const Execution& run) {
  if (run.failed()) return run.finding().text();
  return run.stall == Stall::idle ? "idle" : fmt::format("exit {}", run.code);
}

std::vector<std::string> advice_for(const Measurement& found) {
  constexpr double good_stability = 99;
  constexpr double much_fixed_work = 0.8;
  std::vector<std::string> lines;
  if (found.edges == 0) {
    lines.emplace_back("the seeds take no edge; check --cover and --no-cover");
  } else if (found.input_edges == 0) {
    lines.emplace_back(
        "the seeds take no edge that an empty input does not, so the target may be rejecting them "
        "or its command line; check them with braid run --show-output");
  }
  if (found.stability() < good_stability) {
    lines.push_back(fmt::format(
        "{} from run to run; leave out the module that has them with --no-cover",
        counted(found.unstable_edges, "edge") + (found.unstable_edges > 1 ? " vary" : " varies")));
  }
  if (!found.profile) return lines;
  if (found.profile->is_slow() && !found.profile->snapshot_is_early &&
      found.profile->forked_runs == 0 && found.fixed_share >= much_fixed_work) {
    lines.push_back(fmt::format(
        "an empty input costs {:.0f}% of a seed's work, so the target sets itself up after it "
        "opens the input; give it options that make it load less",
        100 * found.fixed_share));
  }
  std::ranges::move(found.profile->advice(found.target), std::back_inserter(lines));
  return lines;
}

std::string seeds_line(const Measurement& found) {
  std::map<std::string, std::size_t> endings;
  for (const SeedResult& seed : found.seeds) ++endings[ending_of(seed.execution)];
  std::vector<std::string> parts;
  parts.reserve(endings.size());
  for (const auto& [ending, count] : endings) parts.push_back(fmt::format("{}: {}", ending, count));
  return fmt::format("{} of {} run ({})", with_commas(found.seeds.size()),
                     with_commas(found.seeds_given), fmt::join(parts, ", "));
}

std::string snapshot_line(const RunProfile& profile) {
  if (profile.snapshot_call.empty()) return "at the entry point, where the arguments are used";
  const std::string call = printable(profile.snapshot_call);
  return profile.snapshot_is_early ? fmt::format("at the first {}, before the input is used", call)
                                   : fmt::format("at the first use of the input ({})", call);
}

double share_in_runs(const RunProfile& profile) {
  return std::min(profile.time_in_runs / profile.time, 1.0);
}

void print_modules(const std::vector<ModuleUse>& modules) {
  std::size_t width = 0;
  std::vector<const ModuleUse*> reached;
  for (const ModuleUse& module : modules) {
    if (module.edges == 0 && module.work_share == 0) continue;
    reached.push_back(&module);
    width = std::max(width, printable(module.name).size());
  }
  if (reached.empty()) return;
  const bool sampled =
      std::ranges::any_of(reached, [](auto* each) { return each->work_share > 0; });
  width = std::max(width, std::string_view("module").size());
  fmt::print("\n{:<{}}{:>13}{:>14}{}\n", "module", width, "edges", "by the input",
             sampled ? "   work" : "");
  for (const ModuleUse* module : reached) {
    fmt::print("{:<{}}{:>13}{:>14}{}\n", printable(module->name), width,
               module->covered ? with_commas(module->edges) : "not covered",
               module->covered ? with_commas(module->input_edges) : "",
               sampled ? fmt::format("{:>6.0f}%", 100 * module->work_share) : "");
  }
}

void print_text(const Measurement& found, const std::vector<std::string>& advice) {
  const auto row = [](std::string_view label, const std::string& text) {
    fmt::print("{:<11}{}\n", label, text);
  };
  row("seeds", seeds_line(found));
  row("snapshot", found.profile ? snapshot_line(*found.profile) : "the target's own fork server");
  row("speed", fmt::format("{:.{}f} runs a second, {:.3f} ms each", found.runs_per_second,
                           found.runs_per_second < 100 ? 1 : 0, 1000 / found.runs_per_second));
  row("stability", fmt::format("{:.1f}% of {}", found.stability(), counted(found.edges, "edge")));
  if (const std::optional<RunProfile>& profile = found.profile) {
    const bool forks = profile->forked_runs > 0 && !profile->fork_cause.empty();
    row("restored",
        fmt::format("{:.1f}% in place{}", 100 * (1 - profile->forked_share()),
                    forks ? "; the others fork because of " + printable(profile->fork_cause) : ""));
    row("time",
        fmt::format(
            "{:.0f}% in runs, {:.0f}% between them; an empty input costs {:.0f}% of a seed's work",
            100 * share_in_runs(*profile), 100 * (1 - share_in_runs(*profile)),
            100 * found.fixed_share));
  }
  print_modules(found.modules);
  fmt::print("\nThe target is ready to fuzz.{}\n", advice.empty() ? "" : " This would help:");
  for (const std::string& line : advice) fmt::print("- {}\n", line);
}

void print_json(const Measurement& found, const std::vector<std::string>& advice) {
  using Json = nlohmann::ordered_json;
  Json json{{"seeds", Json::array()},
            {"timeout_ms", found.target.time_limit_ms()},
            {"idle_is_exit", found.target.idle == Target::Idle::is_exit},
            {"execs", found.runs},
            {"execs_per_sec", found.runs_per_second},
            {"edges", found.edges},
            {"stability", found.stability()},
            {"work", found.mean_work},
            {"fixed_work", found.fixed_share},
            {"snapshot", nullptr},
            {"modules", Json::array()},
            {"advice", advice}};
  for (const SeedResult& seed : found.seeds) {
    json["seeds"].push_back({{"name", seed.name},
                             {"outcome", name_of(seed.execution.outcome)},
                             {"code", seed.execution.code}});
  }
  if (const std::optional<RunProfile>& profile = found.profile) {
    json["snapshot"] = {{"call", profile->snapshot_call},
                        {"early", profile->snapshot_is_early},
                        {"restored_in_place", 1 - profile->forked_share()},
                        {"fork_cause", profile->fork_cause},
                        {"time_in_runs", share_in_runs(*profile)}};
  }
  for (const ModuleUse& module : found.modules) {
    json["modules"].push_back({{"name", module.name},
                               {"covered", module.covered},
                               {"edges", module.edges},
                               {"input_edges", module.input_edges},
                               {"work", module.work_share}});
  }
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

void check_target(int argc, const char* const* argv) try {
  Options options;
  std::optional<Replayer> replayer(std::in_place);
  if (!read_options(argc, argv, options, *replayer)) return;
  Measurement found = measure(options.settings, options.seconds, *replayer);
  replayer.reset();
  sample_work(found);
  const std::vector<std::string> advice = advice_for(found);
  options.json ? print_json(found, advice) : print_text(found, advice);
} catch (const Stopped&) {
  throw std::runtime_error("interrupted before the check was over");
}

}  // namespace
}  // namespace braid::check

int braid::braid_check(int argc, const char* const* argv) {
  return exit_status_of("braid check", [&] { check::check_target(argc, argv); });
}
