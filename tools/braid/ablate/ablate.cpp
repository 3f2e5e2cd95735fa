// `braid ablate`: runs the variants of an experiment file, and compares them.
#include <algorithm>
#include <span>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/command_line/command_line.hpp>
#include <braid/framework/command_line/shell.hpp>

#include "ablate/results/reports.hpp"
#include "minimise/request.hpp"
#include "subcommands.hpp"

namespace braid::ablate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_file = 256 << 10;
constexpr std::uint64_t most_jobs = 4096;

constexpr const char* help =
    R"(Runs variants of a fuzzer many times over, and compares what they find.
Usage: braid ablate EXPERIMENT.toml -o DIR [OPTIONS]

Options:
  -h,--help                 Print this help message and exit
  -o,--output DIR           Results; an experiment that is there is resumed
  -j,--jobs N               Commands to run at once (one for each free core)
  --scale NAME              Take the budget and the trials from the file's [scale.NAME]
  --check                   Check the file, its targets and its fuzzers, and run no trial

An experiment file, in which paths start from the file's own folder:

  trials = 10                      # Of each variant on each target
  time = "5m"                      # Or, for figures that repeat: execs = 100_000

  [[target]]
  command = "readelf -a @@"
  seeds = "seeds"
  flags = "--timeout 200"          # The target's options, as in braid run
  vars.afl = "./readelf-afl"       # The value of {afl}

  [[variant]]                      # The others are compared with the first
  name = "default"                 # It runs braid fuzz

  [[variant]]
  name = "no solvers"
  disable = ["input-to-state", "grey-concolic", "tracer"]

  [[variant]]
  name = "eclipser"
  fuzzer = "eclipser"              # Any fuzzer that is built with Braid
  flags = "--nsolve 100"
  sweep.nspawn = [3, 10, 30]       # Three variants: --nspawn 3, and so on

  [[variant]]
  name = "AFL++"                   # Any other command
  command = "afl-fuzz -i {seeds} -o {out} -s {seed} -- {afl} {args}"

  [[variant]]
  name = "AFL++ and fuzzolic"      # Side by side, sharing {out}
  [[variant.together]]
  command = "afl-fuzz -M main -i {seeds} -o {out} -s {seed} -- {afl} {args}"
  [[variant.together]]
  fuzzer = "fuzzolic"
  flags = "-a {out}/main"
  after = "{out}/main/fuzzer_stats"

The results are DIR/report.html, DIR/results.json, DIR/*.csv and DIR/figures/.
docs/guides/experiments.md also shows how to count lines, branches and known bugs.
)";

struct Options {
  std::string file;
  std::string output;
  std::string scale;
  std::optional<std::uint64_t> jobs;
  bool only_check = false;
};

// Returns false if it printed the help.
bool read_options(std::span<const char* const> words, Options& options) {
  const auto asks_for_help = [](std::string_view word) { return word == "-h" || word == "--help"; };
  const bool completes = words.size() > 1 && words[1] == std::string_view(framework::complete_flag);
  if (completes && words.size() == 3 && *words.back() != '-') {
    fmt::print("files\n");
    return false;
  }
  if (!completes && std::ranges::any_of(words, asks_for_help)) {
    fmt::print("{}", help);
    return false;
  }
  Declarations declarations;
  declarations.option({"-o,--output", "DIR", "Results"}, options.output);
  declarations.option({"-j,--jobs", "N", "Commands to run at once"}, options.jobs, {1, most_jobs});
  declarations.option({"--scale", "NAME", "The budget and the trials"}, options.scale);
  declarations.option({"--check", "", "Run no trial"}, options.only_check);
  const auto read = [&](std::span<const char* const> argv) {
    return read_command_line(static_cast<int>(argv.size()), argv.data(), {"braid ablate"},
                             declarations);
  };

  // Options end at the file's name, so those after it are read apart.
  const std::optional<Words> rest = read(words);
  if (!rest) return false;
  const std::optional<Words> surplus = rest->empty() ? rest : read(words.last(rest->size()));
  if (!surplus) return false;
  if (rest->empty() || !surplus->empty() || (options.output.empty() && !options.only_check)) {
    throw UsageError(
        "name one experiment file and the output, as in: braid ablate study.toml -o results");
  }
  options.file = rest->front();
  return true;
}

Bytes read_experiment(const std::string& file) try {
  return read_file(file, largest_file);
} catch (const std::system_error& error) {
  if (error.code() != std::errc::file_too_large) throw UsageError(error.what());
  throw UsageError(fmt::format("{} has over {} bytes, which is too many for an experiment file",
                               quoted(file), with_commas(largest_file)));
}

void keep_out_of_seeds(const fs::path& output, const Experiment& experiment) {
  for (const Subject& subject : experiment.subjects) {
    if (subject.seeds.text.empty() || !minimise::lies_in(output, subject.seeds.text)) continue;
    throw ExperimentError(subject.seeds.line, "the output lies among these seeds; give another -o");
  }
}

void conduct(const Options& options) {
  const Bytes text = read_experiment(options.file);
  Experiment experiment = Experiment::parse(text_of(text), options.scale);
  const fs::path file = fs::absolute(options.file);
  if (experiment.title.empty()) experiment.title = file.stem();
  const fs::path output = options.only_check ? fs::path() : fs::absolute(options.output);
  fs::current_path(file.parent_path());

  const Interrupt interrupt;
  if (!options.only_check) keep_out_of_seeds(output, experiment);
  const Provenance provenance = preflight(experiment, interrupt);
  if (options.only_check) {
    fmt::print("{} is sound: {} of {} on {}, each of {}\n", quoted(options.file),
               counted(experiment.trials, "trial"), counted(experiment.variants.size(), "variant"),
               counted(experiment.subjects.size(), "target"), experiment.budget.text());
    return;
  }

  const Store store(output);
  std::vector<Record> records = load_records(experiment, provenance, store);
  store.put("experiment.toml", text_of(text));
  run_missing(records, provenance, store, options.jobs, interrupt);

  const Analysis analysis(experiment, records);
  write_data(analysis, provenance, store);
  write_figures(analysis, store);
  store.put("report.html", page_of(analysis, provenance));
  fmt::print("{}The report is {}\n", summary_of(analysis),
             printable((fs::path(options.output) / "report.html").native()));
  if (std::ranges::any_of(analysis.cells, &Cell::failed)) {
    std::fflush(stdout);
    throw std::runtime_error("some trials failed; each has a log in its folder under " +
                             quoted((fs::path(options.output) / "trials").native()));
  }
}

}  // namespace
}  // namespace braid::ablate

int braid::braid_ablate(int argc, const char* const* argv) {
  return exit_status_of("braid ablate", [&] {
    ablate::Options options;
    try {
      if (read_options({argv, argv + argc}, options)) conduct(options);
    } catch (const Stopped&) {
      throw std::runtime_error("stopped before the experiment was checked; no trial has run");
    } catch (const ablate::ExperimentError& mistake) {
      throw UsageError(
          fmt::format("{}:{}: {}", printable(options.file), mistake.line, mistake.what()));
    }
  });
}
