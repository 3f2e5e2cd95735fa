#include <braid/fuzzers/eclipser_dialect.hpp>

#include <filesystem>
#include <memory>

#include <braid/framework/error.hpp>
#include <braid/framework/text.hpp>

namespace braid {
namespace {

// The original takes the target's command in two flags.
struct Command {
  std::string program;
  std::string arguments;
};

void declare(Declarations& declarations, Settings& settings, Command& command) {
  declarations.option({"-p,--program", "PATH", "The target, instead of naming it after --"},
                      command.program);
  declarations.option({"--arg", "WORDS", "Its arguments, split at white space"}, command.arguments);
  declarations.option({"-s,--syncdir", "DIR", "Exchange inputs with the fuzzers in this folder"},
                      settings.sync);
  declarations.alias({"-f,--filepath", "PATH", ""}, "--file");
  declarations.alias({"--inputdir", "DIR", ""}, "--input");
  declarations.alias({"--outputdir", "DIR", ""}, "--output");

  // For the original, these values stand for the default.
  declarations.option({"-t,--timelimit", "SECONDS", "The same as --time; 0 or -1 for no limit"},
                      [&settings](const std::string& text) {
                        if (text != "0" && text != "-1")
                          settings.seconds = parse_number("-t", text);
                      });
  declarations.alias({"-e,--exectimeout", "MS", ""}, "--timeout", [](const std::string& text) {
    return text == "0" ? std::to_string(Target::default_timeout_ms) : text;
  });

  declarations.ignored({"-v,--verbose", "LEVEL", "stats.json has the details"});
  declarations.ignored({"--architecture", "CPU", "the CPU is read from the program"});
  declarations.ignored({"--noforkserver", "", "see --executor-mode"});
}

void finish(const Command& command, Settings& settings) {
  std::vector<std::string>& words = settings.target.command;
  if (!command.program.empty()) {
    if (!words.empty()) throw UsageError("name the program either with -p or after --, not both");
    // To the original it is a path even without a slash. Only failing that is PATH searched.
    std::error_code missing;
    const bool here = command.program.find('/') == std::string::npos &&
                      std::filesystem::is_regular_file(command.program, missing);
    words.push_back(here ? "./" + command.program : command.program);
  }
  if (words.empty()) return;
  for (std::string& word : split(command.arguments, " \t\r\n")) words.push_back(std::move(word));
}

}  // namespace

Dialect eclipser_dialect() {
  const auto command = std::make_shared<Command>();
  return {"eclipser", "Fuzzes a Linux program by grey-box concolic testing and random mutation.",
          [command](Declarations& declarations, Settings& settings) {
            declare(declarations, settings, *command);
          },
          [command](Settings& settings) { finish(*command, settings); }};
}

}  // namespace braid
