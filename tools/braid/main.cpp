// The `braid` command: picks the subcommand.
#include <array>
#include <span>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include <braid/base/text.hpp>
#include <braid/framework/command_line/command_line.hpp>
#include <braid/framework/command_line/shell.hpp>
#include <braid/fuzzers/braid.hpp>

#include "subcommands.hpp"

namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  int (*main)(int argc, const char* const* argv);
};

constexpr std::array commands = {
    Command{"fuzz", "Fuzz a program", braid::braid_fuzz},
    Command{"check", "Say whether a target is ready to fuzz, and what would help",
            braid::braid_check},
    Command{"run", "Run inputs as the fuzzers do, and say how each ended", braid::braid_run},
    Command{"trace", "Follow an input through a program, concolically", braid::braid_trace},
    Command{"triage", "Group a campaign's findings by their cause", braid::braid_triage},
    Command{"tmin", "Make an input as small as it can be", braid::braid_tmin},
    Command{"cmin", "Pick the fewest inputs that keep every edge", braid::braid_cmin},
    Command{"cov", "Export a campaign's coverage, as drcov or lcov", braid::braid_cov},
    Command{"report", "Write one page about a campaign", braid::braid_report},
    Command{"ablate", "Run and compare variants of a fuzzer", braid::braid_ablate},
};

void print_usage(std::FILE* stream) {
  fmt::print(stream, "Usage: braid COMMAND [OPTIONS] -- PROGRAM [ARGS]\n\n");
  for (const Command& command : commands) {
    fmt::print(stream, "  {:<8}{}\n", command.name, command.summary);
  }
  fmt::print(
      stream,
      "\nFor example: braid fuzz -i seeds -o out -- readelf -a @@\n"
      "Each command explains its options with --help.\n"
      "braid --version prints the version, and braid --completion bash|zsh|fish a script.\n");
}

// `words` follow --complete. Once they name a subcommand, it completes the rest.
int complete(std::span<char*> words) {
  if (words.size() > 1) {
    // What braid itself accepts, every subcommand does too.
    const bool ours = words[0][0] == '-';
    for (const Command& command : commands) {
      if (!ours && words[0] != command.name) continue;
      std::vector<const char*> argv = {"braid", braid::framework::complete_flag};
      argv.insert(argv.end(), words.begin() + (ours ? 0 : 1), words.end());
      return command.main(static_cast<int>(argv.size()), argv.data());
    }
    return 0;
  }
  const std::string_view typed = words.empty() ? "" : words[0];
  fmt::print("words\n");
  for (const Command& command : commands) {
    if (command.name.starts_with(typed)) fmt::print("{}\t{}\n", command.name, command.summary);
  }
  for (const std::string_view flag : {"--completion", "--help", "--version"}) {
    if (!typed.empty() && flag.starts_with(typed)) fmt::print("{}\n", flag);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    print_usage(stderr);
    return 2;
  }
  const std::string_view word = argv[1];
  for (const Command& command : commands) {
    if (word == command.name) return command.main(argc - 1, argv + 1);
  }
  if (word == "--help" || word == "-h" || word == "help") {
    return braid::exit_status_of("braid", [] { print_usage(stdout); });
  }
  if (word == "--version") {
    return braid::exit_status_of(
        "braid", [] { fmt::print("{}\n", braid::framework::version_line("braid")); });
  }
  if (word == "--completion") {
    return braid::exit_status_of("braid", [&] {
      fmt::print("{}", braid::framework::completion_script(argc > 2 ? argv[2] : "", "braid"));
    });
  }
  if (word == braid::framework::complete_flag) return complete({argv + 2, argv + argc});
  fmt::print(stderr, "braid: there is no command {}; see braid --help\n", braid::quoted(word));
  return 2;
}
