// The `braid` command: picks the subcommand.
#include <array>
#include <string_view>

#include <fmt/core.h>

#include <braid/framework/text.hpp>
#include <braid/fuzzers/braid.hpp>

#include "run.hpp"
#include "trace.hpp"

namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  int (*main)(int argc, const char* const* argv);
};

constexpr std::array commands = {
    Command{"fuzz", "Fuzz a program", braid::braid_fuzz},
    Command{"run", "Run inputs as the fuzzers do, and say how each ended", braid::braid_run},
    Command{"trace", "Follow an input through a program, concolically", braid::braid_trace},
};

void print_usage(std::FILE* stream) {
  fmt::print(stream, "Usage: braid COMMAND [OPTIONS] -- PROGRAM [ARGS]\n\n");
  for (const Command& command : commands) {
    fmt::print(stream, "  {:<8}{}\n", command.name, command.summary);
  }
  fmt::print(stream,
             "\nFor example: braid fuzz -i seeds -o out -- readelf -a @@\n"
             "Each command explains its options with --help.\n");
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
    print_usage(stdout);
    return 0;
  }
  fmt::print(stderr, "braid: there is no command {}; see braid --help\n", braid::quoted(word));
  return 2;
}
