#include <braid/base/process/processes.hpp>

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <functional>
#include <map>
#include <set>
#include <string>

#include <braid/base/files.hpp>
#include <braid/base/folder_tree.hpp>

namespace braid {
namespace {

std::string read_proc_file(pid_t process, const char* name) {
  const std::string path = "/proc/" + std::to_string(process) + "/" + name;
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 1024> text{};
  return read(file.get(), text.data(), text.size() - 1) > 0 ? text.data() : "";
}

std::vector<pid_t> processes_where(auto&& wanted) {
  std::vector<pid_t> found = all_processes();
  std::erase_if(found, std::not_fn(wanted));
  return found;
}

}  // namespace

std::vector<pid_t> all_processes() {
  std::vector<pid_t> found;
  for (const std::string& name : names_in("/proc")) {
    if (const pid_t process = std::atoi(name.c_str()); process > 0) found.push_back(process);
  }
  return found;
}

ProcessUsage usage_of(pid_t process) {
  // "PID (NAME) STATE ...", where the name may hold anything. These count from after the state.
  enum Field : std::uint8_t {
    parent = 0,
    user = 10,
    system = 11,
    threads = 16,
    mapped = 19,
    resident = 20
  };
  std::string line = read_proc_file(process, "stat");
  const std::size_t name_end = line.rfind(") ");
  if (name_end == std::string::npos || name_end + 3 >= line.size()) return {};
  std::array<long, resident + 1> fields{};
  char* rest = &line[name_end + 3];
  for (long& field : fields) field = std::strtol(rest, &rest, 10);
  return {line[name_end + 2] != 'R',
          static_cast<pid_t>(fields[parent]),
          std::chrono::milliseconds(1000 * (fields[user] + fields[system]) / sysconf(_SC_CLK_TCK)),
          static_cast<std::uint64_t>(fields[threads]),
          static_cast<std::uint64_t>(fields[resident] * getpagesize()),
          static_cast<std::uint64_t>(fields[mapped])};
}

std::uint64_t memory_share_of(pid_t process) {
  const std::string text = read_proc_file(process, "smaps_rollup");
  const auto field = [&](std::string_view label) -> std::uint64_t {
    const std::size_t at = text.find(label);
    return at == std::string::npos ? 0 : std::strtoull(&text[at + label.size()], nullptr, 10) << 10;
  };
  return text.empty() ? usage_of(process).resident : field("\nPss:") - field("\nPss_File:");
}

std::vector<std::string> code_files_of(pid_t process) {
  std::vector<std::string> files;
  std::ifstream maps("/proc/" + std::to_string(process) + "/maps");
  // "START-END rwxp OFFSET DEVICE INODE PATH".
  for (std::string line; std::getline(maps, line);) {
    const std::size_t start = line.find('/');
    if (start == std::string::npos || line[line.find(' ') + 3] != 'x') continue;
    std::string path = line.substr(start);
    constexpr std::string_view replaced = " (deleted)";
    if (path.ends_with(replaced)) path.resize(path.size() - replaced.size());
    if (std::ranges::count(files, path) == 0) files.push_back(std::move(path));
  }
  return files;
}

bool has_lost_directory(pid_t process) {
  const std::string link = "/proc/" + std::to_string(process) + "/cwd";
  struct stat directory{};
  return stat(link.c_str(), &directory) == 0 && directory.st_nlink == 0;
}

std::vector<pid_t> processes_in_group(pid_t group) {
  return processes_where([&](pid_t each) { return getpgid(each) == group; });
}

std::vector<pid_t> processes_in_session(pid_t session) {
  return processes_where([&](pid_t each) { return getsid(each) == session; });
}

bool is_socket_of_other_session(const std::string& name) {
  std::set<std::string> links;
  std::ifstream sockets("/proc/net/unix");
  // Each line ends in "INODE NAME".
  for (std::string line; std::getline(sockets, line);) {
    if (!line.ends_with(" " + name)) continue;
    line.resize(line.size() - name.size() - 1);
    links.insert("socket:[" + line.substr(line.rfind(' ') + 1) + "]");
  }
  if (links.empty()) return false;
  for (const pid_t process : processes_in_session(getsid(0))) {
    const std::filesystem::path folder = "/proc/" + std::to_string(process) + "/fd";
    for (const std::string& descriptor : names_in(folder)) {
      std::error_code closed;
      if (links.contains(std::filesystem::read_symlink(folder / descriptor, closed))) return false;
    }
  }
  return true;
}

std::vector<pid_t> descendants_of(pid_t process) {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t each : all_processes()) {
    children.emplace(usage_of(each).parent, each);
  }
  std::vector found{process};
  for (std::size_t next = 0; next < found.size(); ++next) {
    while (const auto child = children.extract(found[next])) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
}

void kill_with_descendants(pid_t process) {
  // Listed first, since a process that dies hands its children to another.
  const std::vector<pid_t> descendants = descendants_of(process);
  kill(process, SIGKILL);
  for (const pid_t each : descendants) kill(each, SIGKILL);
}

}  // namespace braid
