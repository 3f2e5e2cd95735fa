// `braid triage`: runs a campaign's findings again, and groups them by their cause.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/command_line/command_line.hpp>
#include <braid/framework/command_line/shell.hpp>

#include "subcommands.hpp"
#include "support/verdict.hpp"
#include "triage/listing.hpp"

namespace braid {
namespace {

struct Options {
  std::string out;
  bool json = false;
  bool in_full = false;
  FindingPolicy policy;
};

// Nothing if it printed the help, or the like.
std::optional<Options> read_options(int argc, const char* const* argv) {
  Options options;
  CLI::App app("Runs a campaign's findings again, and groups them by their cause.", "braid triage");
  app.add_option("OUT", options.out, "The folder that a fuzzer had as -o")->type_name("");
  app.add_flag("--json", options.json, "Print the groups as JSON");
  app.add_flag("--full", options.in_full, "Show every stack, and every frame of each");
  Declarations declarations;
  declare_finding_options(declarations, options.policy);
  for (const Declarations::Option& option : declarations.options())
    framework::add_option(app, option);
  framework::add_shell_options(app);

  const std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words.front() == framework::complete_flag) {
    const bool at_folder = words.size() == 2 && !words[1].starts_with('-');
    std::vector<std::string> typed(words.begin() + 1, words.end());
    if (typed.size() > 1 && !typed.front().starts_with('-')) typed.erase(typed.begin());
    fmt::print("{}", at_folder ? "directories\n" : framework::complete(app, typed, {}));
    return std::nullopt;
  }
  if (!framework::parse(app, words)) return std::nullopt;
  if (options.out.empty()) throw UsageError("name the campaign's folder, as in: braid triage out");
  return options;
}

void give_verdict(const CrashGroups& found, const FindingPolicy& policy) {
  std::size_t new_findings = 0;
  for (const auto* list : {&found.groups, &found.hangs, &found.out_of_memory}) {
    new_findings +=
        static_cast<std::size_t>(std::ranges::count(*list, false, &CrashGroup::is_known));
  }
  for (const Unrepeated& each : found.unrepeated) {
    if (each.state == Unrepeated::State::fails_elsewhere && !each.is_known) ++new_findings;
  }
  fail_on_findings(policy, new_findings);
  const auto unseen =
      std::ranges::find(found.unrepeated, Unrepeated::State::not_run, &Unrepeated::state);
  if (policy.fail && unseen != found.unrepeated.end()) {
    throw std::runtime_error("a saved finding could not be run, and may be new: " + unseen->ending);
  }
}

}  // namespace

int braid_triage(int argc, const char* const* argv) {
  return exit_status_of("braid triage", [&] {
    const std::optional<Options> options = read_options(argc, argv);
    if (!options) return;
    const KnownFindings known(options->policy.known_files);
    const StoredCampaign campaign(options->out);
    campaign.return_to_launch_directory();
    const ToolSession tool(campaign.target());
    try {
      const bool judges =
          options->json || options->policy.fail || !options->policy.known_files.empty();
      const CrashGroups found =
          group_crashes(campaign, tool, judges ? &known : nullptr, Hangs::waited_for);
      fmt::print("{}", options->json ? json_of(found) : listing_of(found, options->in_full));
      give_verdict(found, options->policy);
    } catch (const Stopped&) {
      throw std::runtime_error("interrupted before all the findings had run");
    }
  });
}

}  // namespace braid
