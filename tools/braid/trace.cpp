// `braid trace`: concolic runs of some inputs, to see their queries or to check the tracer.
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/captures/capture_seeds.hpp>
#include <braid/framework/command_line/command_line.hpp>
#include <braid/framework/store/input_files.hpp>

#include "subcommands.hpp"
#include "trace_inspection.hpp"

namespace braid {
namespace {

struct Options {
  Settings settings;
  ChosenSolver::Options solver;
  std::uint64_t rounds = 1;
  std::optional<std::uint64_t> solve_milliseconds;
  std::string smt2;
  bool check = false;
  bool solve = false;
  bool json = false;
};

// Returns false if it printed the help.
bool read_options(int argc, const char* const* argv, Options& options, Replayer& replayer) {
  Declarations declarations;
  std::vector<std::string> disabled;
  declarations.option({"-i,--input", "FILE|DIR", "The inputs"}, options.settings.seeds);
  declarations.option({"--smt2", "FILE", "Write one input's queries as SMT-LIB"}, options.smt2);
  declarations.option({"--check", "", "Compare every expression with what the program computed"},
                      options.check);
  declarations.option(
      {"--solve", "", "Solve the new branches, and see whether the answers flip them"},
      options.solve);
  declarations.option({"--solve-time", "MS", "Time for one trace's queries (a few seconds' work)"},
                      options.solve_milliseconds, {.min = 1});
  declarations.option({"--repeat", "N", "Traces of each input, for timing"}, options.rounds,
                      {.min = 1});
  declarations.option({"--json", "", "Print the results as JSON"}, options.json);
  declarations.option({"--disable", "A,B", "Switch off modes, models, tables or back-off"},
                      disabled);
  options.solver.declare(declarations);
  replayer.emulator().parts.get<TraceObserver>().declare(declarations);
  declare_target_options(declarations, options.settings.target);
  replayer.options.declare(declarations);

  auto command = read_command_line(
      argc, argv,
      {"braid trace", "Follows inputs through a program, and says what it asks of them."},
      declarations);
  if (!command) return false;
  if (command->empty() || options.settings.seeds.empty()) {
    throw UsageError("name the input and the program, as in: braid trace -i a.o -- readelf -a @@");
  }
  for (const std::string& list : disabled) {
    for (const std::string& name : split(list, ",")) declarations.disable(name);
  }
  options.settings.target.command = std::move(*command);
  return true;
}

TraceReport trace_inputs(Options& options, Replayer& replayer) try {
  Target& target = options.settings.target;
  std::vector<InputFile> files = list_input_files(options.settings.seeds);
  if (files.empty()) throw UsageError("there are no inputs in " + quoted(options.settings.seeds));
  if (target.extension.empty()) target.extension = usual_extension(files);

  if (options.check) replayer.emulator().parts.get<TraceObserver>().prepare_for_checks();
  replayer.start(target);
  options.solver.stop_when(replayer.session().should_stop);
  files = captures::unpack(std::move(files), replayer.session());
  if (!options.smt2.empty() && files.size() > 1) {
    throw UsageError("--smt2 writes the queries of one input; give -i a file");
  }
  TraceInspection inspection(replayer);
  for (const InputFile& file : files) {
    if (replayer.session().should_stop()) throw Stopped{};
    inspection.trace(read_input(file, target.max_len), options.rounds);
    if (options.check) inspection.check(file.name);
    if (!options.smt2.empty()) {
      std::ofstream out(options.smt2);
      const std::string failure = "cannot write " + quoted(options.smt2);
      if (!out) throw UsageError(failure);
      inspection.write_queries(out);
      if (!out.flush()) throw std::system_error(errno, std::generic_category(), failure);
    }
    if (options.solve) inspection.solve(options.solver, options.solve_milliseconds);
  }
  replayer.verify();
  return inspection.report();
} catch (const Stopped&) {
  throw std::runtime_error("interrupted before all the inputs had been traced");
}

void print_json(const TraceReport& report, const Options& options) {
  nlohmann::ordered_json json{{"inputs", report.inputs},
                              {"cut_short", report.cut_short},
                              {"queries", report.queries},
                              {"expressions", report.expressions},
                              {"operations", report.operations},
                              {"backed_off", report.backed_off},
                              {"concretised", report.concretised},
                              {"seconds_per_trace", report.seconds_per_trace},
                              {"seconds_per_run", report.seconds_per_run}};
  if (options.check) json["mismatches"] = report.mismatches;
  if (options.solve) json.update({{"answers", report.answers}, {"flipped", report.flipped}});
  fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_summary(const TraceReport& report, const Options& options) {
  const auto row = [](std::string_view label, std::uint64_t number) {
    fmt::print("{:>13}  {}\n", with_commas(number), label);
  };
  row("queries", report.queries);
  row("expressions", report.expressions);
  row("operations on symbolic data", report.operations);
  if (report.backed_off > 0) row("  not followed in hot blocks", report.backed_off);
  for (const auto& [cause, times] : report.concretised) {
    row("  concretised: " + printable(cause), times);
  }
  if (report.cut_short > 0) row("traces crashed, timed out or filled a pool", report.cut_short);
  if (options.check) row("mismatches", report.mismatches);
  if (options.solve) row("answers", report.answers);
  if (options.solve) row("  flip their branch", report.flipped);
  fmt::print("{:>10.3f} ms  a trace, against {:.3f} ms for a plain run\n",
             1000 * report.seconds_per_trace, 1000 * report.seconds_per_run);
}

}  // namespace

int braid_trace(int argc, const char* const* argv) {
  bool consistent = true;
  const int status = exit_status_of("braid trace", [&] {
    Options options;
    std::optional<Replayer> replayer(std::in_place, Replayer::Emulate::always);
    if (!read_options(argc, argv, options, *replayer)) return;
    const TraceReport report = trace_inputs(options, *replayer);
    replayer.reset();  // From here on, SIGINT and SIGPIPE have their usual effect.
    options.json ? print_json(report, options) : print_summary(report, options);
    consistent = report.mismatches == 0;
  });
  return consistent ? status : 1;
}

}  // namespace braid
