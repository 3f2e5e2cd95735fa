#include "ablate/running/rehearsal.hpp"

#include <thread>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

#include "ablate/running/keeper.hpp"
#include "ablate/running/measure.hpp"
#include "ablate/running/processes.hpp"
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
    perform({{launch}, folder, seconds_for_version}, interrupt);
    const Words lines = split(text_of(read_file(folder / "log", largest_answer)), "\n");
    if (!lines.empty() && lines.back().find("(Braid)") != std::string::npos) return lines.back();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the same is said below.
  }
  throw std::runtime_error(
      fmt::format("{} is not built with Braid; give its whole command line as 'command' instead",
                  quoted(launch.words.front())));
}

void start_and_stop(const Trial& trial, std::size_t member, const SampleSeed& seed,
                    const fs::path& folder, const Interrupt& interrupt, Result& result) {
  Words environment = trial_environment(*trial.experiment);
  environment.insert(environment.begin(), "TMPDIR=" + folder.native());
  adopt_environment(environment);

  const Venue venue{folder / "out", seed.name.empty() ? "" : folder / "seeds", true};
  fs::create_directory(venue.out);
  if (!seed.name.empty()) {
    fs::create_directory(venue.seeds);
    write_file(fs::path(venue.seeds) / seed.name, seed.contents);
  }
  Launch launch = launch_of(trial, member, venue);
  launch.after.clear();
  // A flag may name the folder of a peer, which is not running now.
  for (const std::string& word : launch.words) {
    if (trial.variant->members.size() > 1 && fs::path(word).parent_path() == venue.out) {
      fs::create_directories(fs::path(word) / "queue");
    }
  }
  result.versions = {version_of(launch, folder, interrupt)};
  perform({{launch}, folder, seconds_for_start}, interrupt);
  read_statistics(venue.out, result);
}

}  // namespace

Result rehearse(const Trial& trial, std::size_t member, const SampleSeed& seed,
                const Interrupt& interrupt) {
  const ClaimedFolder folder(temporary_folder_for(std::to_string(getpid())),
                             ClaimedFolder::Kind::temporary, interrupt);
  const fs::path answer = folder.path() / "result.json";
  Keeper keeper([&] {
    Result result;
    try {
      start_and_stop(trial, member, seed, folder.path(), interrupt, result);
    } catch (const std::exception& error) {
      result.failure = error.what();
    }
    write_file(answer, view_of(result.encode()));
  });
  while (!keeper.ended()) {
    if (interrupt.requested()) throw Stopped{};
    std::this_thread::sleep_for(poll_period);
  }
  return Result::decode(text_of(read_file(answer, largest_answer))).value();
}

}  // namespace braid::ablate
