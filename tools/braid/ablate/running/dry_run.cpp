#include "ablate/running/dry_run.hpp"

#include <thread>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/stored_target.hpp>

#include "ablate/measuring/measure.hpp"
#include "ablate/running/commands.hpp"
#include "ablate/running/reaper.hpp"
#include "ablate/running/trial.hpp"

namespace braid::ablate {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t seconds_for_version = 20;
constexpr std::uint64_t seconds_for_start = 120;
constexpr std::size_t largest_answer = 1 << 20;

std::string version_of(Launch launch, const fs::path& folder, const Interrupt& interrupt) {
  launch.words = {launch.words.front(), "--version"};
  try {
    run_commands({{launch}, folder, seconds_for_version}, interrupt);
    const Words lines = split(text_of(read_file(folder / "log", largest_answer)), "\n");
    if (!lines.empty() && lines.back().find("(Braid)") != std::string::npos) return lines.back();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the same is said below.
  }
  throw std::runtime_error(
      fmt::format("{} is not built with Braid; give its whole command line as 'command' instead",
                  quoted(launch.words.front())));
}

// Fuzzed arguments decide what an input's bytes mean, and the measure has only the target's flags.
void check_arguments(const Subject& subject, const fs::path& out) {
  Replayer replayer;
  const Target measured = target_of(subject, replayer);
  for (const InputFile& file : list_input_files(out)) {
    if (file.path.filename() != "target.json") continue;
    const auto stored = framework::StoredTarget::in_folder(file.path.parent_path());
    if (stored && (stored->target.fuzzed_arguments != measured.fuzzed_arguments ||
                   stored->target.optional_arguments != measured.optional_arguments)) {
      throw std::runtime_error(
          "its inputs would be measured with other fuzzed arguments than it gives them; put "
          "--fuzz-args and --optional-args in the target's 'flags' alone");
    }
  }
}

void start_and_stop(const Trial& trial, std::size_t member, const SampleSeed& seed,
                    const fs::path& folder, const Interrupt& interrupt, Result& result) {
  Words environment = trial_environment(*trial.experiment);
  environment.insert(environment.begin(), "TMPDIR=" + folder.native());
  adopt_environment(environment);

  const TrialFolders folders{folder / "out", seed.name.empty() ? "" : folder / "seeds", true};
  fs::create_directory(folders.out);
  if (!seed.name.empty()) {
    fs::create_directory(folders.seeds);
    write_file(fs::path(folders.seeds) / seed.name, seed.contents);
  }
  Launch launch = launch_of(trial, member, folders);
  launch.after.clear();
  // A flag may name the folder of a peer, which is not running now.
  for (const std::string& word : launch.words) {
    if (trial.variant->members.size() > 1 && fs::path(word).parent_path() == folders.out) {
      fs::create_directories(fs::path(word) / "queue");
    }
  }
  result.versions = {version_of(launch, folder, interrupt)};
  run_commands({{launch}, folder, seconds_for_start}, interrupt);
  check_arguments(*trial.subject, folders.out);
  read_statistics(folders.out, result);
}

}  // namespace

Result dry_run(const Trial& trial, std::size_t member, const SampleSeed& seed,
               const Interrupt& interrupt) {
  const ClaimedFolder folder(temporary_folder_for(std::to_string(getpid())),
                             ClaimedFolder::Kind::temporary, interrupt);
  const fs::path answer = folder.path() / "result.json";
  Reaper reaper([&] {
    Result result;
    try {
      start_and_stop(trial, member, seed, folder.path(), interrupt, result);
    } catch (const std::exception& error) {
      result.failure = error.what();
    }
    write_file(answer, view_of(result.encode()));
  });
  while (!reaper.ended()) {
    if (interrupt.requested()) throw Stopped{};
    std::this_thread::sleep_for(poll_period);
  }
  return Result::decode(text_of(read_file(answer, largest_answer))).value();
}

}  // namespace braid::ablate
