// `braid report`: writes one HTML page about a campaign.
#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/target/invocation.hpp>

#include "page/page.hpp"
#include "report/campaign_command.hpp"
#include "report/sections/sections.hpp"
#include "subcommands.hpp"

namespace braid::report {
namespace {

constexpr Work probing_allowance = 1000 * work_per_millisecond;

bool program_has_changed(const Findings& findings) {
  for (const Instance& instance : findings.instances) {
    if (const auto stored =
            framework::StoredTarget::decode(text_of(instance.contents_of("target.json")))) {
      return stored->program_hash != 0 &&
             stored->program_hash !=
                 framework::hash_of_program(executor_support::find_program(findings.target));
    }
  }
  return false;
}

void study_code(const StoredCampaign& campaign, Findings& findings) {
  const ToolSession tool(target_to_replay(campaign, findings.instances));
  const bool changed = program_has_changed(findings);
  if (changed) {
    findings.warnings.emplace_back(
        "The program has changed since the campaign last ran. Coverage, stuck branches and crashes "
        "are those of the program as it is now.");
  }
  const Replay& replayed = findings.replay.emplace(replay(findings.saved, tool));
  if (replayed.unreadable > 0) {
    findings.warnings.push_back("Left out, as unreadable or larger than --max-len: " +
                                counted(replayed.unreadable, "input") + ".");
  }
  findings.executed = std::make_unique<ExecutedCode>(replayed, tool, probing_allowance);
  const Attempts attempts(changed ? std::vector<Instance>() : findings.instances);
  findings.stuck = find_stuck_branches(replayed, *findings.executed, attempts, tool);
}

Findings study(const StoredCampaign& campaign) {
  Findings findings{campaign.target(), read_instances(campaign), saved_inputs(campaign)};
  try {
    study_code(campaign, findings);
    findings.crashes =
        group_crashes(campaign, ToolSession(campaign.target()), nullptr, Hangs::glanced_at);
  } catch (const UsageError& error) {
    findings.warnings.push_back(fmt::format(
        "Stuck branches, crash groups and coverage by function need the program, and are left "
        "out: {}.",
        error.what()));
    fmt::print(stderr, "warning: {}\n", findings.warnings.back());
  }
  return findings;
}

std::string compose(const StoredCampaign& campaign, const std::string& /*format*/) {
  const Findings findings = study(campaign);
  const std::string program = std::filesystem::path(findings.target.command.front()).filename();
  page::Page report{"Fuzzing " + program, summary(findings), {{"Progress", progress(findings)}}};
  if (findings.stuck) report.sections.push_back({"Stuck branches", stuck_branches(findings)});
  report.sections.push_back({"Crashes", crashes(findings)});
  report.sections.push_back({"Parts", parts(findings)});
  if (findings.executed) report.sections.push_back({"Coverage", coverage(findings)});
  return page::render(report);
}

}  // namespace
}  // namespace braid::report

int braid::braid_report(int argc, const char* const* argv) {
  return report::run_command(
      argc, argv,
      {"braid report",
       "Writes one HTML page about a campaign: its progress, its crashes, and where it is stuck.",
       {},
       report::compose});
}
