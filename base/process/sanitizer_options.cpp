#include <braid/base/process/sanitizer_options.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace braid {

std::vector<std::string> sanitizer_options(std::span<const std::string> environment,
                                           SanitizerReports reports,
                                           std::vector<std::string> extra) {
  constexpr std::array<std::string_view, 5> prefixes = {
      "ASAN_OPTIONS=", "LSAN_OPTIONS=", "MSAN_OPTIONS=", "TSAN_OPTIONS=", "UBSAN_OPTIONS="};
  const auto given = [&](std::string_view prefix) {
    const auto found = std::ranges::find_if(
        environment, [&](const std::string& variable) { return variable.starts_with(prefix); });
    return found != environment.end() ? found->substr(prefix.size()) : "";
  };

  std::vector<std::string> defaults = {"detect_leaks=0", "detect_odr_violation=0"};
  if (reports == SanitizerReports::unread) {
    defaults.insert(defaults.end(), {"symbolize=0", "malloc_context_size=0", "handle_segv=0",
                                     "handle_sigbus=0", "handle_sigfpe=0"});
  }
  std::ranges::move(extra, std::back_inserter(defaults));
  // One sanitizer reads several of the variables, and the last that names an option wins.
  std::string unnamed;
  for (const std::string& option : defaults) {
    const std::string name = option.substr(0, option.find('=') + 1);
    if (std::ranges::none_of(prefixes, [&](std::string_view prefix) {
          return given(prefix).find(name) != std::string::npos;
        })) {
      unnamed += option + ':';
    }
  }
  std::vector<std::string> variables;
  variables.reserve(prefixes.size());
  for (const std::string_view prefix : prefixes) {
    variables.push_back(std::string(prefix) + unnamed + given(prefix) +
                        ":halt_on_error=1:abort_on_error=1");
  }
  return variables;
}

// The log also holds warnings. Only a report has a summary or the words "runtime error".
bool take_sanitizer_report(const std::string& log, pid_t process) {
  const std::string file = log + "." + std::to_string(process);
  std::ifstream lines(file);
  if (!lines) return false;
  unlink(file.c_str());
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("SUMMARY: ") || line.find(": runtime error: ") != std::string::npos) {
      return true;
    }
  }
  return false;
}

}  // namespace braid
