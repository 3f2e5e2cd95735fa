#include <braid/fuzzers/eclipser_dialect.hpp>

#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/fuzzers/local_program.hpp>

namespace braid {
namespace {

// The original takes the target's command in two flags. Its first version also asks which of the
// target's inputs to fuzz.
struct Command {
  std::string program;
  std::string arguments;
  std::string source;
  std::vector<std::uint64_t> argument_sizes;
  std::optional<std::uint64_t> file_size;
  std::optional<std::uint64_t> stdin_size;
};

void declare_first_version(Declarations& declarations, Command& command) {
  declarations.option({"--src", "SOURCE", "What to fuzz: arg, file, stdin, or auto for all"},
                      command.source);
  declarations.option({"--maxarglen", "LEN...", "The fuzzed arguments' lengths (8)"},
                      [&command](const std::string& text) {
                        const std::uint64_t size =
                            parse_number("--maxarglen", text, {0, Target::longest_fuzzed_argument});
                        if (size > 0) command.argument_sizes.push_back(size);
                      });
  declarations.option({"--maxfilelen", "BYTES", "The largest input file"}, command.file_size,
                      {1, Target::largest_max_len});
  declarations.option({"--maxstdinlen", "BYTES", "The largest standard input"}, command.stdin_size,
                      {1, Target::largest_max_len});
  declarations.alias({"--initarg", "WORDS", ""}, "--arg");
  declarations.alias({"--fixfilepath", "PATH", ""}, "--file");
  declarations.alias({"--initseedsdir", "DIR", ""}, "--input");
  declarations.alias({"--greyconcoliconly", "", "The same as --disable input-to-state,havoc"},
                     "--disable", [](const auto&) { return "input-to-state,havoc"; });
  declarations.alias({"--randfuzzonly", "", "The same as --disable input-to-state,grey-concolic"},
                     "--disable", [](const auto&) { return "input-to-state,grey-concolic"; });
  declarations.ignored({"--usepty", "", "standard input is a file"});
}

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

void choose_source(const Command& command, Target& target) {
  constexpr std::uint64_t default_argument_size = 8;
  const std::string& source = command.source;
  const bool has_arguments = source == "arg" || source == "auto";
  if (!source.empty() && !has_arguments && source != "file" && source != "stdin") {
    throw UsageError("--src takes arg, file, stdin or auto, not " + quoted(source));
  }
  const auto is_marked = [](const std::string& word) { return word.find("@@") != word.npos; };
  if (source == "stdin") target.file.clear();
  const bool has_file = !target.file.empty() || std::ranges::any_of(target.command, is_marked);
  if (source == "file" && !has_file) throw UsageError("--src file needs the file's path; add -f");
  if (source == "auto" && !has_file) {
    fmt::print(stderr, "--src auto fuzzes the arguments and standard input; for a file, add -f\n");
  }

  if (has_arguments && target.fuzzed_arguments.empty()) {
    target.fuzzed_arguments = command.argument_sizes;
    if (command.argument_sizes.empty()) target.fuzzed_arguments = {default_argument_size};
    if (command.argument_sizes.size() > Target::max_fuzzed_arguments) {
      throw UsageError(
          fmt::format("--maxarglen takes at most {} lengths", Target::max_fuzzed_arguments));
    }
  }
  std::optional<std::uint64_t> size = has_file ? command.file_size : command.stdin_size;
  if (source == "arg") size = 0;
  if (size) target.max_len = std::min(target.argument_bytes() + *size, Target::largest_max_len);
}

void finish(const Command& command, Settings& settings) {
  std::vector<std::string>& words = settings.target.command;
  if (!command.program.empty()) {
    if (!words.empty()) throw UsageError("name the program either with -p or after --, not both");
    words.push_back(detail::prefer_local(command.program));
  }
  if (words.empty()) return;
  for (std::string& word : split(command.arguments, " \t\r\n")) words.push_back(std::move(word));
  choose_source(command, settings.target);
}

}  // namespace

std::vector<const char*> eclipser_words(int argc, const char* const* argv) {
  constexpr const char* lengths_flag = "--maxarglen";
  std::vector<const char*> words(argv, argv + argc);
  if (words.size() > 1 && words[1] == std::string_view("fuzz")) words.erase(words.begin() + 1);
  for (std::size_t at = 1; at + 2 < words.size() && words[at] != std::string_view("--"); ++at) {
    if (words[at] != std::string_view(lengths_flag) || isdigit(*words[at + 2]) == 0) continue;
    words.insert(words.begin() + static_cast<std::ptrdiff_t>(at + 2), lengths_flag);
  }
  return words;
}

Dialect eclipser_dialect() {
  const auto command = std::make_shared<Command>();
  return {"eclipser", "Fuzzes a Linux program by grey-box concolic testing and random mutation.",
          [command](Declarations& declarations, Settings& settings) {
            declare(declarations, settings, *command);
            declare_first_version(declarations, *command);
          },
          [command](Settings& settings) { finish(*command, settings); }};
}

}  // namespace braid
