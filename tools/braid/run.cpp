// `braid run`: runs inputs through the executor that the fuzzers use, with coverage on.
#include <chrono>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/captures/capture_seeds.hpp>
#include <braid/executors/qemu/examiner.hpp>
#include <braid/framework/command_line/command_line.hpp>

#include "replay/replayer.hpp"
#include "subcommands.hpp"
#include "support/stored_campaign.hpp"
#include "support/verdict.hpp"

namespace braid {
namespace {

struct RunOptions {
  Settings settings;
  std::uint64_t rounds = 1;
  bool show_output = false;
  bool json = false;
};

// What the first round showed of one input.
struct Verdict {
  std::string name;
  Execution execution;
  std::size_t edges = 0;
  std::size_t new_edges = 0;  // Edges that no earlier input took.
  std::uint64_t path = 0;
  bool consistent = true;
  std::optional<Finding> finding{};  // The first finding in any round.
  bool is_known = false;
};

struct Summary {
  std::vector<Verdict> verdicts;
  std::uint64_t execs = 0;
  double execs_per_second = 0;
  double restored_share = 0;
  std::size_t edges = 0;
};

// Returns the target's words, or nothing if it printed the help.
auto read_options(int argc, const char* const* argv, RunOptions& options, Replayer& replayer) {
  Declarations declarations;
  declarations.option({"-i,--input", "DIR|FILE", "The inputs"}, options.settings.seeds);
  declarations.option({"--repeat", "N", "Rounds through them"}, options.rounds, {.min = 1});
  declarations.option({"--show-output", "", "Show what the target prints"}, options.show_output);
  declarations.option({"--json", "", "Print the results as JSON"}, options.json);
  replayer.declare_emulator_flag(declarations);
  declare_finding_options(declarations, options.settings.findings);
  declare_target_options(declarations, options.settings.target);
  declare_passed_heap_errors(declarations, options.settings.target);
  replayer.options.declare(declarations);
  replayer.declare_speed_ups(declarations);

  return read_command_line(argc, argv,
                           {"braid run", "Runs inputs as the fuzzers do, and says how each ended."},
                           declarations);
}

// A campaign's folder holds more than inputs.
std::vector<InputFile> files_to_run(const std::string& source) {
  if (!StoredCampaign::is_at(source)) return list_input_files(source);
  const StoredCampaign campaign(source);
  std::vector<InputFile> files;
  for (const char* folder : {"queue", "crashes", "hangs", "oom"}) {
    std::ranges::move(campaign.inputs(folder), std::back_inserter(files));
  }
  return files;
}

void mark_known(Summary& summary, const std::vector<Bytes>& inputs, const KnownFindings& known,
                const Session& session) {
  Examiner examiner(session);
  for (std::size_t position = 0; position < inputs.size() && !known.empty(); ++position) {
    Verdict& verdict = summary.verdicts[position];
    if (!verdict.finding) continue;
    verdict.is_known = known.contains(examiner.fingerprints_of(inputs[position], *verdict.finding));
  }
}

// In batches, but for the files that need heap checking.
void run_round(std::span<const InputFile> files, std::span<const Bytes> inputs, Replayer& replayer,
               const auto& record) {
  for (std::size_t next = 0; next < inputs.size(); ++next) {
    const auto rest = files.subspan(next);
    const auto plain =
        static_cast<std::size_t>(std::ranges::find_if(rest, is_silent_finding) - rest.begin());
    replayer.run_all(inputs.subspan(next, plain),
                     [&](std::size_t index, const auto& run) { record(next + index, run); });
    next += plain;
    if (next < inputs.size()) record(next, replayer.run(files[next], inputs[next]));
  }
}

Summary run_inputs(RunOptions& options, Replayer& replayer) {
  Target& target = options.settings.target;
  const KnownFindings known(options.settings.findings.known_files);
  std::vector<SpooledInput> spooled;
  if (StoredCampaign::is_at(options.settings.seeds)) {
    spooled = StoredCampaign(options.settings.seeds).spooled();
  }
  std::vector<InputFile> files = files_to_run(options.settings.seeds);
  if (files.empty() && spooled.empty()) {
    throw UsageError(fmt::format("there are no inputs in {}", quoted(options.settings.seeds)));
  }
  if (target.extension.empty()) target.extension = usual_extension(files);

  // Standard output is for the JSON alone.
  if (options.show_output) {
    replayer.options.output_fd = options.json ? STDERR_FILENO : STDOUT_FILENO;
  }
  replayer.prepare_for(files);
  for (const SpooledInput& each : spooled) replayer.prepare_for({&each.file, 1});
  replayer.start(target);

  files = captures::unpack(std::move(files), replayer.session());
  std::vector<Bytes> inputs;
  inputs.reserve(files.size());
  for (const InputFile& file : files) inputs.push_back(read_input(file, target.max_len));
  for (SpooledInput& each : spooled) {
    files.push_back(std::move(each.file));
    inputs.push_back(std::move(each.bytes));
  }

  Summary summary;
  EdgeSet edges;
  const auto record = [&](std::size_t position, const Replayer::Run& run) {
    if (summary.execs++ < inputs.size()) {
      const std::size_t known = edges.size();
      edges.insert(run.coverage);
      summary.verdicts.push_back({files[position].name, Execution(run), run.coverage.size(),
                                  edges.size() - known, replayer.portable_path_hash(run.coverage)});
    }
    Verdict& verdict = summary.verdicts[position];
    verdict.consistent = verdict.consistent && run.outcome == verdict.execution.outcome &&
                         run.code == verdict.execution.code && run.kind == verdict.execution.kind;
    if (run.failed() && !verdict.finding) verdict.finding = run.finding();
  };
  const auto start = std::chrono::steady_clock::now();
  for (std::uint64_t round = 0; round < options.rounds; ++round)
    run_round(files, inputs, replayer, record);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  replayer.verify();
  mark_known(summary, inputs, known, replayer.session());

  summary.execs_per_second = static_cast<double>(summary.execs) / elapsed.count();
  summary.restored_share = replayer.restored_share();
  summary.edges = edges.size();
  return summary;
}

std::string_view name_of_stall(Stall stall) {
  return stall == Stall::deadlock ? "deadlock" : "idle";
}

void print_json(const Summary& summary) {
  using Json = nlohmann::ordered_json;
  Json json{{"execs", summary.execs},
            {"execs_per_sec", summary.execs_per_second},
            {"edges", summary.edges},
            {"restored_in_place", summary.restored_share}};
  for (const Verdict& verdict : summary.verdicts) {
    const std::optional<Finding>& finding = verdict.finding;
    const bool has_status = finding && finding->kind == FindingKind::exit_status;
    const Stall stall = verdict.execution.stall;
    json["inputs"].push_back({{"name", verdict.name},
                              {"outcome", name_of(verdict.execution.outcome)},
                              {"code", verdict.execution.code},
                              {"finding", finding ? Json(name_of(finding->kind)) : Json()},
                              {"status", has_status ? Json(finding->status) : Json()},
                              {"in_child", finding && finding->in_child},
                              {"check_heap", finding && finding->is_silent},
                              {"stall", stall != Stall::none ? Json(name_of_stall(stall)) : Json()},
                              {"known", verdict.is_known},
                              {"edges", verdict.edges},
                              {"new_edges", verdict.new_edges},
                              {"path", fmt::format("{:016x}", verdict.path)},
                              {"work", verdict.execution.work},
                              {"consistent", verdict.consistent}});
  }
  fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string ending_of(const Execution& execution) {
  const std::string stall =
      execution.stall != Stall::none ? fmt::format(" ({})", name_of_stall(execution.stall)) : "";
  if (execution.outcome == Outcome::exit) return fmt::format("exit {}{}", execution.code, stall);
  if (execution.outcome != Outcome::crash) return std::string(name_of(execution.outcome)) + stall;
  const bool is_report = execution.kind == FindingKind::sanitizer && !execution.in_child;
  return "crash " + (is_report ? "sanitizer" : execution.finding().text());
}

void print_table(const Summary& summary) {
  std::size_t width = 14;
  for (const Verdict& verdict : summary.verdicts)
    width = std::max(width, ending_of(verdict.execution).size());
  for (const Verdict& verdict : summary.verdicts) {
    fmt::print("{:<{}}{:>13}  {}{}{}\n", ending_of(verdict.execution), width,
               counted(verdict.edges, "edge"), printable(verdict.name),
               verdict.consistent ? "" : "  (not in every round)",
               verdict.is_known ? "  (known)" : "");
  }
  fmt::print("{}, {} a second, {:.1f}% restored in place, {} in all\n",
             counted(summary.execs, "run"),
             with_commas(static_cast<std::uint64_t>(summary.execs_per_second)),
             100 * summary.restored_share, counted(summary.edges, "edge"));
}

void run_and_report(int argc, const char* const* argv) {
  RunOptions options;
  std::optional<Replayer> replayer(std::in_place);
  const auto command = read_options(argc, argv, options, *replayer);
  if (!command) return;
  Settings& settings = options.settings;
  if (settings.seeds.empty() || !complete_target(settings.target, *command, settings.seeds)) {
    throw UsageError(
        "name the inputs and, unless they lie in a campaign, the program, as in: braid run -i "
        "inputs -- readelf -a @@");
  }
  const Summary summary = run_inputs(options, *replayer);
  replayer.reset();  // From here on, SIGINT and SIGPIPE have their usual effect.
  options.json ? print_json(summary) : print_table(summary);
  const auto is_new = [](const Verdict& each) { return each.finding && !each.is_known; };
  fail_on_findings(settings.findings,
                   static_cast<std::size_t>(std::ranges::count_if(summary.verdicts, is_new)));
}

}  // namespace

int braid_run(int argc, const char* const* argv) {
  return exit_status_of("braid run", [&] {
    try {
      run_and_report(argc, argv);
    } catch (const Stopped&) {
      throw std::runtime_error("interrupted before all the inputs had run");
    }
  });
}

}  // namespace braid
