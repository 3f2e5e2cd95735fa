// A script's first line. With "#!INTERPRETER [ARGUMENT]" there, Linux runs
// INTERPRETER [ARGUMENT] SCRIPT ARGUMENTS... in place of the script.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace braid {

struct InterpreterLine {
  // The kernel's limits. An interpreter may itself be a script.
  static constexpr int max_scripts = 5;
  static constexpr std::size_t max_size = 255;

  std::string interpreter;
  std::string argument;  // The whole rest of the line, spaces and all.

  // Nothing if the file is no script.
  [[nodiscard]] static std::optional<InterpreterLine> of(std::string_view file) {
    if (!file.starts_with("#!")) return std::nullopt;
    constexpr std::string_view line_ends("\n\0", 2);
    file = file.substr(0, max_size);
    const std::string_view line = trimmed(file.substr(0, file.find_first_of(line_ends)).substr(2));
    const std::string_view name = line.substr(0, line.find_first_of(blanks));
    return InterpreterLine{std::string(name), std::string(trimmed(line.substr(name.size())))};
  }

  // Turns the script's argv into the interpreter's.
  void apply(const std::string& script, std::vector<std::string>& arguments) const {
    arguments.resize(std::max<std::size_t>(arguments.size(), 1));
    arguments.front() = script;
    if (!argument.empty()) arguments.insert(arguments.begin(), argument);
    arguments.insert(arguments.begin(), interpreter);
  }

 private:
  static constexpr std::string_view blanks = " \t";

  static std::string_view trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
  }
};

}  // namespace braid
