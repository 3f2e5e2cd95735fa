// `braid cov`: exports a campaign's coverage, as drcov or lcov.
#include <fmt/core.h>

#include <braid/base/text.hpp>

#include "report/campaign_command.hpp"
#include "report/coverage/exports.hpp"
#include "subcommands.hpp"

namespace braid {
namespace {

std::string export_coverage(const StoredCampaign& campaign, const std::string& format) {
  using namespace report;
  const ToolSession tool(target_to_replay(campaign, read_instances(campaign)));
  const Replay replayed = replay(saved_inputs(campaign), tool);
  if (replayed.unreadable > 0) {
    fmt::print(stderr, "Left out, as unreadable or too large: {}\n",
               counted(replayed.unreadable, "input"));
  }
  const ExecutedCode executed(replayed, tool);
  return format == "drcov" ? as_drcov(executed) : as_lcov(executed);
}

}  // namespace

int braid_cov(int argc, const char* const* argv) {
  return report::run_command(
      argc, argv,
      {"braid cov",
       "Exports a campaign's coverage: as drcov for a disassembler, or as lcov for source code.",
       {"drcov", "lcov"},
       export_coverage});
}

}  // namespace braid
