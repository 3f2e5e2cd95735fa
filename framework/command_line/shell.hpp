// What every program answers to a shell: --version, --completion SHELL and --complete WORD...
//
// The scripts in completion/ know no option. At each Tab they run the program with --complete and
// the words so far, the last of which is being typed. The answer's first line is "files",
// "directories", "commands" or "words". After "words" come lines of the form WORD<tab>HELP.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <braid/framework/declarations.hpp>

namespace CLI {
class App;
}

namespace braid::framework {

inline constexpr const char* complete_flag = "--complete";

// "eclipser (Braid) 1.2.3".
[[nodiscard]] std::string version_line(std::string_view program);

// Throws UsageError for an unknown shell.
[[nodiscard]] std::string completion_script(std::string_view shell, std::string_view program);

// Adds a declared option to CLI11's parser. `declared` has to outlive the parsing.
void add_option(CLI::App& app, const Declarations::Option& declared);

// Adds --version and --completion, unless the program has its own. They throw CLI::Success.
void add_shell_options(CLI::App& app);

// Reads the words that follow the program's name. Returns false if it has printed the help or the
// like. Throws UsageError.
[[nodiscard]] bool parse(CLI::App& app, std::span<const std::string> words);

// The answer to --complete. `parts` are the names that --disable takes. The name of an option's
// value decides how it is completed: FILE, DIR, or choices as in "auto|fork".
[[nodiscard]] std::string complete(const CLI::App& app, std::span<const std::string> words,
                                   const std::vector<std::string>& parts);

}  // namespace braid::framework
