#include "ablate/running/preflight.hpp"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/progress_bar.hpp>
#include <braid/base/random.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/target/invocation.hpp>
#include <braid/framework/store/stored_target.hpp>

#include "ablate/measuring/bugs.hpp"
#include "ablate/measuring/measure.hpp"
#include "ablate/measuring/source_coverage.hpp"
#include "ablate/running/dry_run.hpp"
#include "ablate/running/launch.hpp"

namespace braid::ablate {
namespace {

namespace fs = std::filesystem;

// Returns the line of the word that an error message repeats: a quoted value, or failing that a
// flag.
Line line_to_blame(std::string_view message, std::initializer_list<std::span<const Word>> suspects,
                   Line otherwise) {
  std::tuple<bool, std::size_t, Line> likeliest{false, 0, otherwise};
  for (const std::span<const Word> words : suspects) {
    for (const Word& word : words) {
      for (const std::string& piece : split(word.text, "=,")) {
        const bool is_value = !piece.starts_with('-');
        if (message.find(is_value ? quoted(piece) : piece) == message.npos) continue;
        likeliest = std::max(likeliest, {is_value, piece.size(), word.line});
      }
    }
  }
  return std::get<Line>(likeliest);
}

std::string hash_of(const std::string& path) {
  return fmt::format("{:016x}", framework::hash_of_program(path));
}

std::vector<InputFile> check_seeds(const Subject& subject, Provenance::OfSubject& found) {
  const auto& [path, line] = subject.seeds;
  std::error_code error;
  if (!path.empty() && !fs::exists(path, error)) {
    throw ExperimentError(
        line, fmt::format("the seeds {} are not there; paths start from this file's folder",
                          quoted(path)));
  }
  std::vector<InputFile> seeds = seeds_of(subject);
  if (seeds.empty() && !path.empty()) {
    throw ExperimentError(line,
                          fmt::format("there are no seeds in {}; put a file there", quoted(path)));
  }
  std::uint64_t hash = 0;
  for (const InputFile& seed : seeds) {
    hash = mix(mix(hash, content_hash(view_of(seed.name))), framework::hash_of_program(seed.path));
  }
  found.seeds = seeds.size();
  found.seeds_hash = fmt::format("{:016x}", hash);
  return seeds;
}

SampleSeed check_subject(const Subject& subject, Provenance::OfSubject& found, ReplaySetup& setup,
                         const Interrupt& interrupt) try {
  const std::vector<InputFile> seeds = check_seeds(subject, found);
  Replayer replayer;
  const Target target = target_of(subject, replayer);
  if (interrupt.requested()) throw Stopped{};
  replayer.start(target);

  std::optional<SampleSeed> sample;
  framework::SeedSurvey survey = replayer.survey(seeds);
  const auto try_seed = [&](SampleSeed seed) {
    if (survey.run(seed.contents).outcome == Outcome::exit) sample = std::move(seed);
  };
  if (seeds.empty())
    try_seed({"", Bytes(std::min(target.argument_bytes() + Subject::default_seed_size,
                                 target.max_len))});
  for (auto seed = seeds.begin(); seed != seeds.end() && !sample; ++seed) {
    const std::uintmax_t size = fs::file_size(seed->path);
    if (size > 0 && size <= target.max_len)
      try_seed({seed->path.filename(), read_file(seed->path, size)});
  }
  replayer.verify();
  if (!sample) {
    throw ExperimentError(
        std::max(subject.seeds.line, subject.command.front().line),
        "every seed is empty, too large, crashes or times out; give one on which the "
        "target exits");
  }
  found.has_fixed_input = !target.file.empty();
  Words files;
  for (const Module& module : replayer.modules()) {
    if (module.covered && !module.path.starts_with('[')) files.push_back(module.path);
  }
  files.push_back(fs::weakly_canonical(executor_support::find_program(target)));
  if (replayer.emulates()) files.push_back(replayer.emulator().profile().emulator);
  for (const std::string& file : files) found.files[file] = hash_of(file);
  setup = {replayer.session().settings.target, replayer.options};
  return *sample;
} catch (const ExperimentError&) {
  throw;
} catch (const std::runtime_error& error) {
  throw ExperimentError(
      line_to_blame(error.what(), {subject.flags, subject.measure, {&subject.seeds, 1}},
                    subject.command.front().line),
      error.what());
}

// Tries the other builds on a seed, so that no trial is spent before a mistake in them shows.
void check_measuring(const Subject& subject, const ReplaySetup& setup, const SampleSeed& seed,
                     Provenance::OfSubject& found) {
  const std::vector<Find> finds = {{.file = {seed.name, seed.name, seed.contents}}};
  const auto blaming = [](const Word& key, const auto& check) {
    try {
      if (!key.text.empty()) check();
    } catch (const ExperimentError&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw ExperimentError(key.line, error.what());
    }
  };
  const auto& [judge, pattern, listed] = subject.bugs;
  blaming(judge.text.empty() ? pattern : judge, [&] {
    Result unused;
    find_bugs(subject.bugs, setup, finds, unused);
  });
  blaming(subject.coverage,
          [&] { found.coverage_tool = source_coverage_of(subject, setup, finds).tool; });
  for (const Word* build : {&judge, &subject.coverage}) {
    if (build->text.empty()) continue;
    const std::string file =
        fs::weakly_canonical(executor_support::find_program(setup.with(build->text).target));
    found.files[file] = hash_of(file);
  }
  if (!listed.text.empty()) found.files[fs::weakly_canonical(listed.text)] = hash_of(listed.text);
}

// Hashes the programs and dictionaries that a command names. Other files may be its output, so a
// change in them means nothing.
void note_tools(const Launch& launch, const Subject& subject, FileHashes& tools,
                FileHashes& known) {
  const auto note = [&](const std::string& path) {
    if (!known.contains(path)) known[path] = hash_of(path);
    tools[path] = known[path];
  };
  note(launch.program);
  for (std::size_t index = 1; index < launch.words.size(); ++index) {
    const std::string& word = launch.words[index];
    if (word == subject.command.front().text) continue;
    const bool is_dictionary =
        launch.words[index - 1] == "--dict" || launch.words[index - 1] == "-x";
    std::error_code absent;
    if (fs::is_regular_file(word, absent) && (is_dictionary || access(word.c_str(), X_OK) == 0)) {
      note(word);
    }
  }
}

using DryRuns = std::vector<std::pair<Trial, std::size_t>>;  // With the member to start.

// Looks for each command's program. Returns the dry runs to make: each of Braid's fuzzers on the
// first target, and one of them on each other target.
DryRuns check_commands(const Experiment& experiment, Provenance& provenance) {
  DryRuns dry_runs;
  std::set<const Subject*> tried;
  FileHashes known;
  for (const Trial& trial : trials_of(experiment)) {
    if (trial.number > 1) break;
    FileHashes& tools = provenance.tools[{trial.subject, trial.variant}];
    for (std::size_t member = 0; member < trial.variant->members.size(); ++member) {
      note_tools(launch_of(trial, member, {}), *trial.subject, tools, known);
      if (trial.variant->members[member].braid_built &&
          (tried.insert(trial.subject).second || trial.subject == experiment.subjects.data())) {
        dry_runs.emplace_back(trial, member);
      }
    }
  }
  return dry_runs;
}

void check_counters(const Experiment& experiment, const std::set<std::string>& known) {
  // What another command counts is known only once it has run.
  for (const Variant& variant : experiment.variants) {
    if (!std::ranges::all_of(variant.members, &Member::braid_built)) return;
  }
  for (const Word& counter : experiment.counters) {
    if (known.contains(counter.text)) continue;
    throw ExperimentError(
        counter.line,
        fmt::format("no fuzzer's stats.json has a counter {}; {}", quoted(counter.text),
                    suggestion(counter.text, {known.begin(), known.end()})));
  }
}

std::string describe(const Member& member) {
  return fmt::format("{} {} {}", join_words(texts_of(member.words)),
                     join_words(texts_of(member.environment)), member.after.text);
}

}  // namespace

Setup Provenance::setup_of(const Trial& trial) const {
  const Subject& subject = *trial.subject;
  Setup setup = {{"the budget", trial.experiment->budget.text()},
                 {"the random seed", std::to_string(trial.seed())},
                 {"the environment", join_words(trial.experiment->environment)},
                 {"the target's command", join_words(texts_of(subject.command))},
                 {"the target's flags", join_words(texts_of(subject.flags))},
                 {"the measure's flags", join_words(texts_of(subject.measure))},
                 {"the seeds", subjects.at(&subject).seeds_hash}};
  for (const auto& [description, value] :
       Setup{{"the coverage build", fs::path(subject.coverage.text).filename()},
             {"the sources", join_words(texts_of(subject.sources))},
             {"the judge of bugs", fs::path(subject.bugs.judge.text).filename()},
             {"the pattern for bugs", subject.bugs.pattern.text}}) {
    if (!value.empty()) setup[description] = value;
  }
  for (const std::string& variable : trial_environment(*trial.experiment)) {
    const std::string name = variable.substr(0, variable.find('='));
    // These two differ from shell to shell, and the programs have their own hashes.
    if (name == "PATH" || name == "HOME") continue;
    setup["the variable " + quoted(name)] = fmt::format("{:016x}", content_hash(view_of(variable)));
  }
  for (const Member& member : trial.variant->members) {
    setup["the variant's commands"] += describe(member) + ";";
    for (const auto& [name, words] : subject.vars) {
      if (member.uses(name)) setup["the value of {" + name + "}"] = join_words(words);
    }
  }
  // By name alone, so that an experiment can be moved.
  for (const FileHashes* files :
       {&subjects.at(&subject).files, &tools.at({&subject, trial.variant})}) {
    for (const auto& [path, hash] : *files) {
      setup["the file " + quoted(fs::path(path).filename().native())] += hash;
    }
  }
  return setup;
}

FileHashes Provenance::tools_of(const Variant& variant) const {
  FileHashes all;
  for (const auto& [subject, found] : subjects) {
    const FileHashes& files = tools.at({subject, &variant});
    all.insert(files.begin(), files.end());
  }
  return all;
}

Provenance preflight(const Experiment& experiment, const Interrupt& interrupt) {
  Provenance provenance;
  const DryRuns dry_runs = check_commands(experiment, provenance);
  std::map<const Subject*, SampleSeed> samples;
  for (const Subject& subject : experiment.subjects) {
    Provenance::OfSubject& found = provenance.subjects[&subject];
    ReplaySetup setup;
    samples[&subject] = check_subject(subject, found, setup, interrupt);
    check_measuring(subject, setup, samples[&subject], found);
  }

  std::set<std::string> counters;
  ProgressBar progress("checking", dry_runs.size());
  for (const auto& [trial, member] : dry_runs) {
    const Result result = dry_run(trial, member, samples.at(trial.subject), interrupt);
    if (!result.counts()) {
      const std::vector<Word>& words = trial.variant->members[member].words;
      throw ExperimentError(
          line_to_blame(result.failure, {std::span(words).subspan(1), trial.subject->flags},
                        words.front().line),
          fmt::format("the variant {} cannot start on {}: {}", quoted(trial.variant->name.text),
                      quoted(trial.subject->name.text), result.failure));
    }
    provenance.versions[trial.variant].insert(result.versions.begin(), result.versions.end());
    for (const auto& [name, value] : result.counters) counters.insert(name);
    progress.advance();
  }
  check_counters(experiment, counters);
  return provenance;
}

}  // namespace braid::ablate
