#include "ablate/results/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include <fmt/core.h>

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

}  // namespace

Machine Machine::here() {
  utsname host{};
  uname(&host);
  return {value_in("/proc/cpuinfo", "model name"), std::thread::hardware_concurrency(),
          static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) >> 20,
          fmt::format("{} {} {}", host.sysname, host.release, host.machine),
          value_in("/etc/os-release", "PRETTY_NAME")};
}

Words variable_names(const Experiment& experiment) {
  Words names = trial_environment(experiment);
  for (std::string& each : names) each = each.substr(0, each.find('='));
  return names;
}

}  // namespace braid::ablate
