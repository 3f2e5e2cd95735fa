#include "ablate/running/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include <fmt/core.h>

#include <braid/base/text.hpp>

#include "ablate/running/launch.hpp"

namespace braid::ablate {
namespace {

// The rest of the first line that starts with `key`, without separators or quotes.
std::string value_in(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    line.erase(0, line.find_first_not_of(" \t:=\"", key.size()));
    return line.substr(0, line.find('"'));
  }
  return {};
}

// The position of the sign in a word's first NAME=VALUE, if the name is in capitals. The word may
// be a whole script for a shell.
std::size_t first_assignment(std::string_view word) {
  for (std::size_t sign = word.find('=', 1); sign != word.npos; sign = word.find('=', sign + 1)) {
    const std::size_t before =
        word.find_last_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", sign - 1);
    if (before == word.npos) return sign;
    if (before + 1 < sign && std::string_view(" \t\n;&|(").find(word[before]) != word.npos)
      return sign;
  }
  return word.npos;
}

}  // namespace

Machine Machine::here() {
  utsname host{};
  uname(&host);
  return {value_in("/proc/cpuinfo", "model name"), std::thread::hardware_concurrency(),
          static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) >> 20,
          fmt::format("{} {} {}", host.sysname, host.release, host.machine),
          value_in("/etc/os-release", "PRETTY_NAME")};
}

std::string Machine::hardware() const {
  return fmt::format("{}, {}", processor, counted(cores, "core"));
}

Words publishable(const std::vector<Word>& command) {
  constexpr std::string_view flag = "--env";
  Words words = texts_of(command);
  bool follows_env = false;
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::string& word = words[index];
    const bool has_flag = word.starts_with(fmt::format("{}=", flag));
    const bool follows_flag = index > 0 && words[index - 1] == flag;
    const std::size_t sign = has_flag || follows_flag || (follows_env && !word.starts_with('-'))
                                 ? word.find('=', has_flag ? flag.size() + 1 : 0)
                                 : first_assignment(word);
    if (sign != word.npos) word.replace(sign + 1, word.npos, "...");
    follows_env = follows_env || word == "env" || word.ends_with("/env");
  }
  return words;
}

std::string publishable(const Member& member) {
  std::string line;
  for (const Word& variable : member.environment) {
    line += variable.text.substr(0, variable.text.find('=')) + "=... ";
  }
  return line + join_words(publishable(member.words));
}

Words variable_names(const Experiment& experiment) {
  Words names = trial_environment(experiment);
  for (std::string& each : names) each = each.substr(0, each.find('='));
  return names;
}

}  // namespace braid::ablate
