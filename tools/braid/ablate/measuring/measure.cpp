#include "ablate/measuring/measure.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/command_line/command_line.hpp>

#include "ablate/measuring/bugs.hpp"
#include "ablate/measuring/source_coverage.hpp"
#include "replay/judge.hpp"
#include "replay/tool_session.hpp"

namespace braid::ablate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_statistics = 16 << 20;

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == text.npos) return std::nullopt;
  std::uint64_t number = 0;
  const auto read = std::from_chars(text.begin() + at + label.size(), text.end(), number);
  return read.ec == std::errc{} ? std::optional(number) : std::nullopt;
}

// Returns when a file was found, in the budget's unit. Braid and AFL++ put that in its name. For
// other fuzzers only the file's time is known.
double moment_of(const fs::path& file, const Trial& trial, fs::file_time_type start) {
  const Budget budget = trial.experiment->budget;
  const std::string name = file.filename();
  if (name.find(",orig:") != std::string::npos) return 0;
  if (const auto stamp = number_after(name, fmt::format(",{}:", budget.key()))) {
    if (budget.is_time()) return static_cast<double>(*stamp) / 1000;
    // The instances of -j share the budget, and each counts its own part.
    const bool alone = trial.variant->members.size() == 1;
    return static_cast<double>(*stamp * (alone ? trial.variant->cores() : 1));
  }
  if (!budget.is_time()) return static_cast<double>(budget.amount);
  return std::max(std::chrono::duration<double>(fs::last_write_time(file) - start).count(), 0.0);
}

bool is_in(const InputFile& file, std::string_view folder) {
  return ("/" + file.name).find(fmt::format("/{}/", folder)) != std::string::npos;
}

// Counts saved hangs or exhaustions without running them, since each would use up a whole limit.
std::uint64_t count_saved(std::string_view folder, const Trial& trial, const fs::path& out,
                          fs::file_time_type start) {
  const auto end = static_cast<double>(trial.experiment->budget.amount);
  return static_cast<std::uint64_t>(
      std::ranges::count_if(list_input_files(out), [&](const InputFile& file) {
        return is_in(file, folder) && moment_of(file.path, trial, start) <= end;
      }));
}

std::vector<Find> finds_of(const Trial& trial, const fs::path& out, fs::file_time_type start) {
  const std::vector<InputFile> files = list_input_files(out);
  // A fuzzer without AFL's layout leaves nothing but inputs, and need not copy the seeds.
  const bool has_queue =
      std::ranges::any_of(files, [&](auto& file) { return is_in(file, "queue"); });
  std::vector<Find> finds;
  for (const InputFile& file : files) {
    const bool crash = is_in(file, "crashes");
    if (crash ? file.path.filename() == "README.txt" : has_queue && !is_in(file, "queue")) continue;
    finds.push_back({file, moment_of(file.path, trial, start), crash});
  }
  if (finds.empty()) throw std::runtime_error("it left no corpus in its output folder");
  if (!has_queue) {
    for (InputFile& seed : seeds_of(*trial.subject)) finds.push_back({std::move(seed)});
  }

  const auto end = static_cast<double>(trial.experiment->budget.amount);
  std::erase_if(finds, [&](const Find& find) { return find.moment > end; });
  std::ranges::stable_sort(finds, {}, &Find::moment);
  return finds;
}

void read_fuzzer_stats(const fs::path& file, Result& result) {
  for (const std::string& line : split(text_of(read_file(file, largest_statistics)), "\n")) {
    if (line.starts_with("execs_done")) {
      result.execs = result.execs.value_or(0) + number_after(line, ": ").value_or(0);
    }
    const std::size_t version = line.find(": ++");
    if (line.starts_with("afl_version") && version != std::string::npos) {
      result.versions.push_back("AFL++ " + line.substr(version + 4));
    }
  }
}

void read_counters(const fs::path& file, Result& result) {
  const auto json = nlohmann::json::parse(read_file(file, largest_statistics), nullptr, false);
  if (!json.contains("parts")) return;
  for (const auto& [part, counters] : json["parts"].items()) {
    for (const auto& [name, value] : counters.items()) {
      if (value.is_number())
        result.counters[fmt::format("{}.{}", part, name)] += value.get<double>();
    }
  }
}

// Counts edges and crashes on the program that was fuzzed, and marks the finds that crash it.
ReplaySetup replay_finds(const Subject& subject, std::vector<Find>& finds, Result& result) {
  Replayer replayer;
  Target target = target_of(subject, replayer);
  for (const Find& find : finds) {
    target.max_len =
        std::clamp(fs::file_size(find.file.path), target.max_len, Target::largest_max_len);
  }
  replayer.start(target);
  replayer.survey(seeds_of(subject)).run_all();

  EdgeSet edges;
  for (Find& find : finds) {
    const Bytes input = read_input(find.file, target.max_len);
    const Replayer::Run run = replayer.run(find.file, input);
    const bool needs_time = find.said_to_crash && run.outcome == Outcome::timeout;
    const Execution ending = needs_time ? replayer.run_fresh(input) : Execution(run);
    // An oracle is a part of the fuzzer, so the measure takes its word.
    if (find.said_to_crash) find.oracle = oracle_of(find.file.path);
    find.crashes = ending.outcome == Outcome::crash;
    if (find.crashes || !find.oracle.empty()) {
      ++result.crashes;
      const FindingKind kind = find.oracle.empty() ? ending.kind : FindingKind::oracle;
      ++result.crashes_by_kind[std::string(name_of(kind))];
      if (!result.first_crash) result.first_crash = find.moment;
    } else if (find.said_to_crash) {
      ++result.unrepeated_crashes;
    }
    // A fuzzer that saves more crashes would otherwise gain edges by that alone.
    if (find.said_to_crash || run.outcome != Outcome::exit) continue;
    ++result.entries;
    edges.insert(run.coverage);
    if (edges.size() > result.edges()) result.curve.push_back({find.moment, edges.size()});
  }
  return {replayer.session().settings.target, replayer.options};
}

}  // namespace

std::vector<InputFile> seeds_of(const Subject& subject) {
  if (subject.seeds.text.empty()) return {};
  return list_input_files(subject.seeds.text);
}

Target target_of(const Subject& subject, Replayer& replayer) {
  Target target;
  Declarations declarations;
  declare_target_options(declarations, target);
  replayer.declare(declarations);

  std::vector<const char*> argv = {""};
  for (const auto* flags : {&subject.flags, &subject.measure}) {
    for (const Word& flag : *flags) argv.push_back(flag.text.c_str());
  }
  const auto rest =
      read_command_line(static_cast<int>(argv.size()), argv.data(), {"braid run"}, declarations);
  if (!rest || !rest->empty()) {
    throw UsageError(fmt::format("{} is not one of the target's options; see braid run --help",
                                 quoted(rest ? rest->front() : argv.back())));
  }
  target.command = texts_of(subject.command);
  if (target.extension.empty()) target.extension = usual_extension(seeds_of(subject));
  return target;
}

void measure(const Trial& trial, const fs::path& out, fs::file_time_type start, Result& result) {
  const Subject& subject = *trial.subject;
  std::vector<Find> finds = finds_of(trial, out, start);
  const ReplaySetup setup = replay_finds(subject, finds, result);
  result.hangs = count_saved("hangs", trial, out, start);
  result.out_of_memory = count_saved("oom", trial, out, start);
  if (result.entries == 0) {
    throw std::runtime_error("it left no input on which the target exits, within the budget");
  }
  find_bugs(subject.bugs, setup, finds, result);
  if (!subject.coverage.text.empty()) {
    result.coverage = source_coverage_of(subject, setup, finds).counts;
  }
}

void read_statistics(const fs::path& out, Result& result) {
  for (const InputFile& file : list_input_files(out)) {
    if (file.path.filename() == "fuzzer_stats") read_fuzzer_stats(file.path, result);
    if (file.path.filename() == "stats.json") read_counters(file.path, result);
  }
}

}  // namespace braid::ablate
