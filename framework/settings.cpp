#include <braid/framework/settings.hpp>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/records/socket_endpoint.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/declarations.hpp>

namespace braid {
namespace {

void read_argument_sizes(const std::string& list, Target& target) {
  for (const std::string& size : split(list, ",")) {
    target.fuzzed_arguments.push_back(
        parse_number("--fuzz-args", size, {1, Target::longest_fuzzed_argument}));
  }
  if (target.fuzzed_arguments.empty() ||
      target.fuzzed_arguments.size() > Target::max_fuzzed_arguments) {
    throw UsageError(fmt::format("--fuzz-args takes 1 to {} lengths, as in --fuzz-args 10,10",
                                 Target::max_fuzzed_arguments));
  }
}

}  // namespace

void declare_target_options(Declarations& declarations, Target& target) {
  constexpr std::uint64_t largest_memory_mb = 1 << 24;

  declarations.begin_part("Target");
  declarations.option(
      {"--timeout", "MS", "Time limit for one run (1000, or more if a seed is slow)"},
      target.timeout_ms, {1, Target::longest_timeout_ms});
  declarations.option({"--memory", "MB", "Memory that one run may add; 0 for no limit (1024)"},
                      target.memory_mb, {0, largest_memory_mb});
  declarations.option({"--max-len", "BYTES", "Largest input"}, target.max_len,
                      {1, Target::largest_max_len});
  declarations.option({"--file", "PATH", "Give the input this path"}, target.file);
  declarations.option({"--extension", "EXT", "The input file's extension (that of the seeds)"},
                      target.extension);
  declarations.option(
      {"--socket", "KIND:WHERE", "The socket that gets the input: tcp:PORT, udp:PORT or unix:PATH"},
      [&target](const std::string& name) { target.socket = SocketEndpoint::parse(name).name(); });
  declarations.option({"--call", "CALLS", "The target is a library: make these calls"},
                      target.calls);
  declarations.option(
      {"--env", "NAME[=VALUE]", "Set a variable for the target, or pass it one of yours"},
      [&target](const std::string& variable) {
        if (variable.empty() || variable.starts_with('=')) {
          throw UsageError(fmt::format("--env takes NAME=VALUE or NAME, not {}", quoted(variable)));
        }
        const bool has_value = variable.find('=') != std::string::npos;
        (has_value ? target.environment : target.passed_variables).push_back(variable);
      });
  declarations.option({"--inherit-env", "", "Pass the target all of your variables"},
                      target.inherit_env);
  declarations.option({"--preload", "LIB", "Preload a library into the target"}, target.preloads);
  declarations.option({"--argv0", "NAME", "The name that the target is called by"}, target.argv0);
  declarations.option({"--cwd", "DIR", "The target's working directory"}, target.cwd);
  declarations.option(
      {"--sysroot", "DIR", "The target's /: a firmware image, or a folder of libraries"},
      target.sysroot);
  declarations.option({"--cover", "NAME", "Count only these modules for coverage"}, target.cover);
  declarations.option({"--no-cover", "NAME", "Do not count this module"}, target.no_cover);
  declarations.option({"--fuzz-args", "LEN,LEN", "Add fuzzed arguments of these maximum lengths"},
                      [&target](const std::string& list) { read_argument_sizes(list, target); });
  declarations.option({"--optional-args", "", "Leave out empty fuzzed arguments"},
                      target.optional_arguments);
  declarations.option({"--allow-write", "DIR", "Let the target change what is in this folder"},
                      target.writable);
  declarations.option({"--allow-network", "", "Let the target use the network"},
                      target.allow_network);
  declarations.option({"--no-containment", "", "Let the target do all that you may"},
                      target.no_containment);
  declarations.option({"--check-heap", "", "Make overflows, use after free and double frees crash"},
                      target.check_heap);
  declarations.option({"--crash-exit-code", "N", "This exit status is a crash"},
                      [&target](const std::string& status) {
                        target.crash_exit_codes.push_back(
                            parse_number("--crash-exit-code", status, {0, UINT8_MAX}));
                      });
}

void declare_coverage_option(Declarations& declarations, Target& target) {
  declarations.option(
      {"--coverage", "A,B", "What keeps an input: edges, context, ngram, values (edges)"},
      [&target](const std::string& list) {
        const std::vector<std::string> names = split(list, ",");
        if (names.empty()) throw UsageError("--coverage takes names, as in --coverage edges,ngram");
        target.coverage.insert(target.coverage.end(), names.begin(), names.end());
      });
}

void declare_finding_options(Declarations& declarations, FindingPolicy& policy) {
  declarations.option({"--fail-on-findings", "", "Exit with 3 if there is a finding"}, policy.fail);
  declarations.option({"--known", "FILE", "Output of braid triage --json: these do not count"},
                      policy.known_files);
}

void declare_campaign_options(Declarations& declarations, Settings& settings) {
  declarations.begin_part("Campaign");
  declarations.option({"-i,--input", "DIR|FILE", "Seeds (16 zero bytes)"}, settings.seeds);
  declarations.option({"-o,--output", "DIR", "Results; a campaign that is there is resumed"},
                      settings.output);
  declarations.option({"-j,--jobs", "N", "Instances to run, one for each core"}, settings.jobs,
                      {1, Settings::max_jobs});
  declarations.option({"--time", "SECONDS", "Stop after this long"}, settings.seconds);
  declarations.option({"--execs", "N", "Stop after this many executions"}, settings.execs);
  declarations.option({"--until-crash", "", "Stop at the first crash"}, settings.until_crash);
  declare_finding_options(declarations, settings.findings);
  declarations.option({"--seed", "N", "Random seed"}, settings.random_seed);
  declarations.option({"--dict", "FILE|DIR", "Tokens, in AFL's format"}, settings.dictionaries);
  declare_coverage_option(declarations, settings.target);
  declarations.option({"--judge", "FILE", "Only print the verdict on this input"},
                      settings.files_to_judge);
}

}  // namespace braid
