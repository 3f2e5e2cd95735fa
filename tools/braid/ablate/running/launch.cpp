#include "ablate/running/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <braid/base/text.hpp>
#include <braid/executors/target/invocation.hpp>
#include <braid/framework/command_line/environment.hpp>

namespace braid::ablate {
namespace {

namespace fs = std::filesystem;

// Fuzzers that run together must not make the same choices, nor those of another trial.
constexpr std::uint64_t seeds_per_member = 1'000'000;

std::string find_command(const Word& name, bool braid_built) {
  std::vector<fs::path> candidates = {name.text};
  if (name.text.find('/') == std::string::npos) {
    candidates.clear();
    for (const std::string& folder :
         split(executor_support::Environment::inherited().get("PATH").value_or(""), ":")) {
      candidates.push_back(fs::path(folder) / name.text);
    }
    const bool ours = braid_built || name.text == "braid";
    candidates.insert(ours ? candidates.begin() : candidates.end(),
                      fs::read_symlink("/proc/self/exe").parent_path() / name.text);
  }
  for (const fs::path& candidate : candidates) {
    std::error_code absent;
    if (fs::is_regular_file(candidate, absent) && access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  throw ExperimentError(
      name.line, fmt::format("there is no executable program {}; install it, or give its path from "
                             "this file's folder, as in ./fuzzer",
                             quoted(name.text)));
}

Placeholders placeholders_of(const Trial& trial, std::size_t member, const TrialFolders& folders) {
  const Budget budget = trial.experiment->budget;
  const Words command = texts_of(trial.subject->command);
  Placeholders values = trial.subject->vars;
  values.insert({{"out", {folders.out.native()}},
                 {"seeds", {folders.seeds}},
                 {"seed", {std::to_string(trial.seed() + member * seeds_per_member)}},
                 {"trial", {std::to_string(trial.number)}},
                 {budget.key(), {std::to_string(budget.amount)}},
                 {"target", command},
                 {"program", {command.front()}},
                 {"args", Words(command.begin() + 1, command.end())}});
  return values;
}

// Returns the NAME=VALUE that makes Braid's commands pass these variables on to their targets.
std::string for_targets_too(Words assignments, const Words& more) {
  assignments.insert(assignments.end(), more.begin(), more.end());
  for (std::string& each : assignments) each = each.substr(0, each.find('='));
  return fmt::format("{}={}", base_additions_variable, fmt::join(assignments, ","));
}

// Fuzzers that run together each get a folder in {out}.
Words output_flags(const Words& own, std::size_t member, bool alone, const fs::path& out) {
  const std::string instance = fmt::format("fuzzer{}", member + 1);
  const auto names_instance = [](const std::string& word) {
    return word.starts_with("-M") || word.starts_with("-S");
  };
  if (alone || std::ranges::any_of(own, names_instance)) return {"-o", out};
  if (own.size() > 1 && own[1] == "fuzz") return {"-o", out, "-S", instance};
  return {"-o", out / instance};
}

}  // namespace

Launch launch_of(const Trial& trial, std::size_t member, const TrialFolders& folders) {
  const Member& model = trial.variant->members[member];
  const Placeholders values = placeholders_of(trial, member, folders);
  const auto one_word = [&](const Word& word) {
    return fmt::to_string(fmt::join(expand({word}, values), " "));
  };

  Launch launch{"", expand(model.words, values), {}, one_word(model.after)};
  launch.program =
      find_command({launch.words.empty() ? "" : launch.words.front(), model.words.front().line},
                   model.braid_built);
  for (const Word& variable : model.environment) launch.environment.push_back(one_word(variable));
  if (!launch.environment.empty()) {
    launch.environment.push_back(
        for_targets_too(trial.experiment->environment, launch.environment));
  }
  if (!model.braid_built) return launch;

  // The variant's own flags come after the target's, so that they win.
  Words& words = launch.words;
  const Words own = words;
  Words first = texts_of(trial.subject->flags);
  if (!folders.seeds.empty()) first.insert(first.begin(), {"-i", folders.seeds});
  words.insert(
      std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); }),
      first.begin(), first.end());

  const Budget budget =
      folders.is_dry_run ? Budget{Budget::Unit::execs, 1} : trial.experiment->budget;
  for (const Words& more :
       {output_flags(own, member, trial.variant->members.size() == 1, folders.out),
        Words{"--seed", values.at("seed").front(), "--" + budget.key(),
              std::to_string(budget.amount), "--"},
        values.at("target")}) {
    words.insert(words.end(), more.begin(), more.end());
  }
  return launch;
}

Words trial_environment(const Experiment& experiment) {
  constexpr std::array kept = {"PATH=", "HOME=", "LD_LIBRARY_PATH=", "AFL_", "BRAID_"};
  auto environment = executor_support::Environment::inherited();
  std::erase_if(environment.variables, [&](const std::string& variable) {
    return !variable.substr(0, variable.find('=')).ends_with("SAN_OPTIONS") &&
           std::ranges::none_of(kept,
                                [&](const char* start) { return variable.starts_with(start); });
  });
  environment.put("AFL_NO_AFFINITY=1");  // The trial already has its core.
  for (const std::string& assignment : experiment.environment) environment.put(assignment);
  if (!experiment.environment.empty()) environment.put(for_targets_too(experiment.environment, {}));
  std::ranges::sort(environment.variables);
  return environment.variables;
}

}  // namespace braid::ablate
