#include "ablate/running/trial.hpp"

#include <sys/resource.h>

#include <algorithm>

#include <fmt/format.h>

#include <braid/executors/target/scratch.hpp>

#include "ablate/measuring/measure.hpp"
#include "ablate/running/commands.hpp"
#include "ablate/running/machine.hpp"

namespace braid::ablate {
namespace {

namespace fs = std::filesystem;

// Other fuzzers want a folder, with something in it.
std::string seeds_for(const Trial& trial, const fs::path& folder) {
  const std::string& seeds = trial.subject->seeds.text;
  const auto asks = [](const Member& member) { return member.uses("seeds"); };
  if (fs::is_directory(seeds) || std::ranges::none_of(trial.variant->members, asks)) return seeds;
  fs::create_directory(folder);
  if (seeds.empty()) {
    write_file(folder / "zeros", Bytes(Subject::default_seed_size));
  } else {
    fs::copy_file(seeds, folder / fs::path(seeds).filename());
  }
  return folder;
}

double cpu_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

void fuzz_and_measure(const Trial& trial, const fs::path& folder,
                      const std::vector<std::size_t>& cores, const Interrupt& interrupt,
                      Result& result) {
  std::string key;
  for (const auto& [description, value] : result.setup) key += value;
  const ClaimedFolder temporary(temporary_folder_for(key), ClaimedFolder::Kind::temporary,
                                interrupt);
  Words environment = trial_environment(*trial.experiment);
  environment.insert(environment.begin(), "TMPDIR=" + temporary.path().native());
  adopt_environment(environment);
  bind_to_cores(
      std::span(cores).first(std::min<std::size_t>(cores.size(), 1)));  // For the measure.

  const Budget budget = trial.experiment->budget;
  const TrialFolders folders{folder / "out", seeds_for(trial, folder / "seeds")};
  CommandSet commands{{}, folder, budget.is_time() ? std::optional(budget.amount) : std::nullopt};
  std::size_t next_core = 0;
  for (std::size_t member = 0; member < trial.variant->members.size(); ++member) {
    Launch& launch = commands.launches.emplace_back(launch_of(trial, member, folders));
    while (launch.cores.size() < std::min(trial.variant->members[member].cores(), cores.size())) {
      launch.cores.push_back(cores[next_core++ % cores.size()]);
    }
    result.commands.push_back(join_words(launch.words));
  }
  fs::create_directory(folders.out);

  const fs::file_time_type start = fs::file_time_type::clock::now();
  run_commands(commands, interrupt);
  result.seconds = std::chrono::duration<double>(fs::file_time_type::clock::now() - start).count();
  result.cpu_seconds = cpu_seconds_of_children();
  read_statistics(folders.out, result);
  measure(trial, folders.out, start, result);
}

}  // namespace

fs::path temporary_folder_for(std::string_view key) {
  return executor_support::Scratch(Target{}).root().parent_path() /
         fmt::format("braid-{}-{:012x}", geteuid(), content_hash(view_of(key)) >> 16);
}

void run_trial(const Trial& trial, const Setup& setup, const std::vector<std::size_t>& cores,
               const Store& store, const Interrupt& interrupt) {
  const ClaimedFolder folder(store.folder_of(trial), ClaimedFolder::Kind::lasting, interrupt);
  Result result;
  result.setup = setup;
  result.hardware = Machine::here().hardware();
  try {
    fuzz_and_measure(trial, folder.path(), cores, interrupt, result);
  } catch (const std::exception& error) {
    result.failure = error.what();
  }
  if (!interrupt.requested()) store.save(trial, result);
}

}  // namespace braid::ablate
