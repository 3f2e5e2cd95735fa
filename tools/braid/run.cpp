#include "run.hpp"

#include <chrono>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/fork_server/afl_program.hpp>
#include <braid/executors/fork_server/fork_server_executor.hpp>
#include <braid/executors/qemu/examiner.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/framework/command_line/command_line.hpp>

#include "support/stored_campaign.hpp"
#include "support/tool_session.hpp"
#include "support/verdict.hpp"

namespace braid {
namespace {

struct RunOptions {
  Settings settings;
  std::uint64_t rounds = 1;
  bool show_output = false;
  bool json = false;
  bool emulate = false;
};

// What the first round showed of one input.
struct Verdict {
  std::string name;
  Execution execution;
  std::size_t edges = 0;
  std::size_t new_edges = 0;  // That no input before it took.
  std::uint64_t path = 0;
  bool consistent = true;
  std::optional<Finding> finding{};  // The first, of any round.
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
auto read_options(int argc, const char* const* argv, RunOptions& options, auto& executor) {
  Declarations declarations;
  declarations.option({"-i,--input", "DIR|FILE", "The inputs"}, options.settings.seeds);
  declarations.option({"--repeat", "N", "Rounds through them"}, options.rounds, {.min = 1});
  declarations.option({"--show-output", "", "Show what the target prints"}, options.show_output);
  declarations.option({"--json", "", "Print the results as JSON"}, options.json);
  declarations.option({"-Q", "", "Use the emulator even if the target has a fork server"},
                      options.emulate);
  declare_finding_options(declarations, options.settings.findings);
  declare_target_options(declarations, options.settings.target);
  executor.declare(declarations);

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
    verdict.is_known = verdict.finding &&
                       known.contains(examiner.fingerprints_of(inputs[position], *verdict.finding));
  }
}

// Unlike path_hash, it does not depend on the edges' indexes, so it is the same in every process.
std::uint64_t portable_path_hash(const QemuExecutor<EdgeObserver>& executor, Coverage coverage) {
  std::uint64_t sum = 0;
  for (const EdgeHit hit : coverage) {
    const auto [from, to] = executor.edge(hit.edge);
    sum += Random(Random(from).next() ^ (to << 8 | hit.bucket)).next();
  }
  return sum;
}

// The compiler has numbered these edges.
std::uint64_t portable_path_hash(const ForkServerExecutor<EdgeObserver>& /*executor*/,
                                 Coverage coverage) {
  return path_hash(coverage);
}

template <Executor Runner>
Summary run_inputs(RunOptions& options, Runner& executor) {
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
  std::vector<Bytes> inputs;
  inputs.reserve(files.size());
  for (const InputFile& file : files) inputs.push_back(read_input(file, target.max_len));
  for (SpooledInput& each : spooled) {
    files.push_back(std::move(each.file));
    inputs.push_back(std::move(each.bytes));
  }

  const ToolSession tool(target);
  // Standard output is for the JSON alone.
  if (options.show_output) executor.show_output(options.json ? STDERR_FILENO : STDOUT_FILENO);
  executor.start(tool.session());

  Summary summary;
  EdgeSet edges;
  const auto record = [&](std::size_t position, Execution execution) {
    if (summary.execs++ < inputs.size()) {
      const Coverage coverage = executor.parts.template get<EdgeObserver>().coverage();
      const std::size_t known = edges.size();
      edges.insert(coverage);
      summary.verdicts.push_back({files[position].name, execution, coverage.size(),
                                  edges.size() - known, portable_path_hash(executor, coverage)});
    }
    Verdict& verdict = summary.verdicts[position];
    verdict.consistent = verdict.consistent && execution.outcome == verdict.execution.outcome &&
                         execution.code == verdict.execution.code &&
                         execution.kind == verdict.execution.kind;
    if (execution.failed() && !verdict.finding) verdict.finding = execution.finding();
    tool.check_interrupt();
  };
  const auto start = std::chrono::steady_clock::now();
  for (std::uint64_t round = 0; round < options.rounds; ++round) {
    if constexpr (BatchExecutor<Runner>) {
      executor.run_batch(inputs, unlimited_work, record);
    } else {
      for (std::size_t position = 0; position < inputs.size(); ++position) {
        record(position, executor.run(inputs[position], unlimited_work));
      }
    }
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  executor.verify();
  mark_known(summary, inputs, known, tool.session());

  summary.execs_per_second = static_cast<double>(summary.execs) / elapsed.count();
  summary.restored_share = executor.restored_share();
  summary.edges = edges.size();
  return summary;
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
    json["inputs"].push_back({{"name", verdict.name},
                              {"outcome", name_of(verdict.execution.outcome)},
                              {"code", verdict.execution.code},
                              {"finding", finding ? Json(name_of(finding->kind)) : Json()},
                              {"status", has_status ? Json(finding->status) : Json()},
                              {"in_child", finding && finding->in_child},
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
  if (execution.outcome == Outcome::exit) return fmt::format("exit {}", execution.code);
  if (execution.outcome != Outcome::crash) return std::string(name_of(execution.outcome));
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

Summary run_through_fork_server(int argc, const char* const* argv, const Target& target) {
  RunOptions options;
  ForkServerExecutor executor{EdgeObserver{}};
  read_options(argc, argv, options, executor);
  options.settings.target = target;
  return run_inputs(options, executor);
}

void run_and_report(int argc, const char* const* argv) {
  RunOptions options;
  QemuExecutor executor{EdgeObserver{}};
  const auto command = read_options(argc, argv, options, executor);
  if (!command) return;
  Settings& settings = options.settings;
  if (settings.seeds.empty() || !complete_target(settings.target, *command, settings.seeds)) {
    throw UsageError(
        "name the inputs and, unless they lie in a campaign, the program, as in: braid run -i "
        "inputs -- readelf -a @@");
  }
  const bool native = !options.emulate && has_fork_server(settings.target);
  const Summary summary =
      native ? run_through_fork_server(argc, argv, settings.target) : run_inputs(options, executor);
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
