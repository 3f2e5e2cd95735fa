// `braid tmin`: makes one input as small and plain as it can be.
#include <unistd.h>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/progress_bar.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/captures/capture_seeds.hpp>
#include <braid/executors/qemu/examiner.hpp>
#include <braid/framework/command_line/command_line.hpp>

#include "minimise/corpus_files.hpp"
#include "minimise/goal.hpp"
#include "minimise/request.hpp"
#include "replay/judge.hpp"
#include "replay/tool_session.hpp"
#include "subcommands.hpp"
#include "support/stored_campaign.hpp"

namespace braid::minimise {
namespace {

namespace fs = std::filesystem;

// Returns false if it printed the help.
bool read_options(int argc, const char* const* argv, Request& request, Replayer& replayer) {
  Declarations declarations;
  declarations.option({"-i,--input", "FILE", "The input, which is left as it is"}, request.input);
  declarations.option({"-o,--output", "FILE", "A new file for the result"}, request.output);
  declarations.option({"--hit-counts", "", "If the input exits, also keep its edges' hit counts"},
                      request.hit_counts);
  request.declare_target(declarations);
  declare_passed_heap_errors(declarations, request.target);
  replayer.declare(declarations);

  auto command = read_command_line(
      argc, argv, {"braid tmin", "Shrinks an input, and keeps its crash, its hang or its edges."},
      declarations);
  if (!command) return false;
  if (request.input.empty() || request.output.empty() ||
      !complete_target(request.target, std::move(*command), request.input)) {
    throw UsageError(
        "name the input, the output and, unless the input lies in a campaign, the program, as in: "
        "braid tmin -i crash -o small -- readelf -a @@");
  }
  return true;
}

void check_files(const Request& request) {
  std::error_code absent;
  if (!fs::is_regular_file(request.input, absent)) {
    throw UsageError(fmt::format("{} is {}", quoted(request.input),
                                 fs::is_directory(request.input, absent)
                                     ? "a folder; give -i one file, or use braid cmin"
                                     : "not a file; check the path after -i"));
  }
  const auto refuse = [&](const std::string& problem) {
    throw UsageError(
        fmt::format("the output {} {}; give -o a new file", quoted(request.output), problem));
  };
  const fs::path output = fs::absolute(request.output);
  const fs::file_status status = fs::status(output, absent);
  if (fs::equivalent(output, request.input, absent)) refuse("is the input, which is never changed");
  if (fs::is_directory(status) || !output.has_filename()) refuse("is a folder");
  if (fs::is_regular_file(status) && fs::file_size(output) > 0) refuse("is already there");
  const fs::path needed = fs::exists(status) ? output : output.parent_path() / ".";
  if (access(needed.c_str(), W_OK) != 0) {
    refuse("cannot be written: " + std::generic_category().message(errno));
  }
}

// A fuzzer's crashes have lost the extension that the target saw, but its seeds have not.
std::string extension_for(const InputFile& file) {
  const fs::path instance = fs::absolute(file.path).parent_path().parent_path();
  if (!is_instance(instance)) return usual_extension({file});
  return CorpusFiles(instance, {}).extension;
}

// Removes the file if the write fails, because half a result could pass for a whole one.
void write_result(const fs::path& output, ByteView result) try {
  write_file(output, result);
} catch (const std::system_error&) {
  std::error_code ignored;
  if (fs::is_regular_file(fs::symlink_status(output, ignored))) fs::remove(output, ignored);
  throw;
}

void minimise_input(Request& request, Replayer& replayer) {
  check_files(request);
  const InputFile file{request.input, request.input};
  request.admit({&file, 1});
  Target& target = request.target;
  if (target.extension.empty()) target.extension = extension_for(file);
  const Bytes input = read_input(file, target.max_len);
  if (const std::optional<WithHeapCheck> check = heap_check_for(file)) {
    target.check_heap = true;
    std::uint8_t& passed = target.passed_heap_errors;
    if (passed == 0 && check->passed_errors > 0) {
      // They are fewer if some have been mended since the input was saved.
      const ToolSession tool(target);
      passed = Examiner(tool.session()).examine(input, check).execution.passed_heap_errors;
    }
    fmt::print(stderr, "the finding needs --check-heap{}, and so will the result\n",
               passed > 0 ? fmt::format(" --pass-heap-errors {}", passed) : "");
    replayer.prepare_for({&file, 1});
  }

  Goal goal;
  std::uint64_t runs = 0;
  ProgressBar progress("minimising", input.size());
  const auto count_and_test = [&](ByteView candidate) {
    ++runs;
    return goal.is_met(candidate);
  };
  // How many passes there will be is not known, so the bar shows the bytes that have gone.
  Reducer reducer(input, target.fuzzed_arguments, count_and_test, [&](std::string_view pass) {
    progress.set(input.size() - reducer.essential_bytes(),
                 fmt::format("{}, {}", pass, counted(runs, "run")));
  });

  bool stopped = false;
  try {
    const bool is_objection = !oracle_of(file.path).empty();
    if (is_objection) replayer.start(target);  // It shows whether the target takes messages.
    goal = is_objection ? same_objection(input, file.path)
                        : goal_for(input, target, request.hit_counts, replayer);
    const bool takes_messages = replayer.session().socket.has_value();
    if (takes_messages && captures::is_capture(file)) {
      throw UsageError(
          fmt::format("{} is a packet capture; make inputs of it with braid cmin --all, and give "
                      "-i one of those",
                      quoted(file.name)));
    }
    fmt::print(stderr, "keeping {}\n", goal.text);
    takes_messages ? reducer.reduce_messages() : reducer.reduce();
    progress.erase();
    if (!goal.is_met(reducer.best())) {
      fmt::print(stderr, "warning: the result does not keep it on every run\n");
    }
  } catch (const Stopped&) {
    stopped = true;
  } catch (const std::exception&) {
    if (reducer.best() != input) write_result(request.output, reducer.best());
    throw;
  }
  progress.erase();
  write_result(request.output, reducer.best());
  fmt::print(stderr, "{} to {}, of which {} not filler, in {}: {}{}\n",
             counted(input.size(), "byte"), with_commas(reducer.best().size()),
             with_commas(reducer.essential_bytes()), counted(runs, "run"),
             printable(request.output), stopped ? " (stopped early; minimise that to go on)" : "");
}

}  // namespace
}  // namespace braid::minimise

int braid::braid_tmin(int argc, const char* const* argv) {
  return exit_status_of("braid tmin", [&] {
    minimise::Request request;
    Replayer replayer;
    if (!minimise::read_options(argc, argv, request, replayer)) return;
    minimise::minimise_input(request, replayer);
  });
}
