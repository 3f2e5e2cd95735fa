#include <braid/framework/loop/judging.hpp>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <system_error>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/stored_target.hpp>
#include <braid/framework/team/team.hpp>

namespace braid::framework::loop {
namespace {

std::string line_for(const Judgement& judgement) {
  if (judgement.execution.failed()) return judgement.execution.finding().text();
  if (!judgement.objection) return "none";
  const auto& [oracle, reason] = *judgement.objection;
  return printable(fmt::format("oracle {}: {}", oracle, reason));
}

Bytes input_to_judge(const std::string& file, std::uint64_t max_len) try {
  return read_file(file, max_len);
} catch (const std::system_error& error) {
  throw UsageError(
      fmt::format("--judge: {}; check its path and --max-len", printable(error.what())));
}

}  // namespace

void prepare_to_judge(Settings& settings) {
  if (settings.output.empty()) return;
  const auto stored = StoredTarget::in_folder(Team(settings).folder(Team::first));
  if (!stored) return;
  settings.target.adopt_seed_survey(stored->target);
  if (settings.target.extension.empty()) settings.target.extension = stored->target.extension;
}

void judge_files(const Settings& settings,
                 const std::function<Judgement(ByteView, std::string_view)>& judge) {
  std::size_t findings = 0;
  const auto judge_one = [&](const std::string& file) {
    const Judgement judgement = judge(input_to_judge(file, settings.target.max_len),
                                      std::filesystem::path(file).filename().native());
    if (judgement.objection || judgement.execution.failed()) ++findings;
    fmt::print("{}: {}\n", printable(file), line_for(judgement));
    std::fflush(stdout);
  };
  for (const std::string& file : settings.files_to_judge) {
    if (file != "-") judge_one(file);
    for (std::string line; file == "-" && std::getline(std::cin, line);) judge_one(line);
  }
  if (settings.findings.fail && findings > 0) {
    throw FailedOnFindings(counted(findings, "finding"), FindingPolicy::findings_status);
  }
}

}  // namespace braid::framework::loop
