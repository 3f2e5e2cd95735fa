#include <braid/emulator/kernel/files/own_files.hpp>

#include <linux/major.h>
#include <sys/sysmacros.h>

#include <filesystem>

#include <braid/base/files.hpp>
#include <braid/base/path_text.hpp>
#include <braid/base/process/landlock.hpp>
#include <braid/base/process/processes.hpp>
#include <braid/base/process/sanitizer_options.hpp>

namespace braid::runtime {
namespace {

// Nothing that a run can observe depends on these, so a copy serves as well as the real one.
constexpr std::array<std::string_view, 7> settings = {
    "/comm",      "/oom_score_adj", "/oom_adj",   "/coredump_filter",
    "/autogroup", "/timerslack_ns", "/clear_refs"};

// The kernel names a master's other end among what it tells of the descriptor.
bool holds_master_of(pid_t process, std::string_view number) {
  const std::string line = std::string("\ntty-index:\t").append(number).append("\n");
  std::error_code gone;
  std::filesystem::directory_iterator each("/proc/" + std::to_string(process) + "/fdinfo", gone);
  for (; each != end(each); each.increment(gone)) {
    const UniqueFd file(open(each->path().c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 256> text{};
    if (read(file.get(), text.data(), text.size() - 1) > 0 &&
        std::strstr(text.data(), line.c_str()) != nullptr) {
      return true;
    }
  }
  return false;
}

std::string_view name_of_variable(std::string_view variable) {
  return variable.substr(0, variable.find('='));
}

// Sanitizers read their options here and nowhere else, so Braid's stand in for the guest's own, and
// its real environment stays as it is. A symbolizer would take longer than a run may.
std::string environment_text() {
  std::vector<std::string> variables;
  for (Address at = bridge_environment_start(); at < bridge_environment_end();) {
    const char* string = bridge_string(at);
    if (string == nullptr) break;
    at += variables.emplace_back(string).size() + 1;
  }
  const std::vector<std::string> options = sanitizer_options(
      variables, SanitizerReports::unread,
      {"allocator_may_return_null=1", "print_stacktrace=1", "malloc_context_size=2"});
  std::string text;
  for (const std::string& variable : variables) {
    if (std::ranges::count(options, name_of_variable(variable), name_of_variable) == 0) {
      text.append(variable).push_back('\0');
    }
  }
  for (const std::string& variable : options) text.append(variable).push_back('\0');
  return text;
}

}  // namespace

bool may_be_setting(std::string_view path) {
  return path.starts_with("/proc/") &&
         std::ranges::count(settings, path.substr(path.rfind('/'))) > 0;
}

bool is_own_setting(std::string_view path) {
  if (!may_be_setting(path)) return false;
  const pid_t process = std::atoi(std::string(path.substr(path.find('/', 1) + 1)).c_str());
  return process > 0 && getsid(process) == getsid(0);
}

// A new pseudo-terminal, or the other end of one that the run has made.
bool is_own_terminal(std::string_view path) {
  constexpr std::string_view folder = "/dev/pts/";
  if (path == "/dev/ptmx" || path == "/dev/pts/ptmx") return true;
  return path.starts_with(folder) &&
         std::ranges::any_of(processes_in_session(getsid(0)), [&](pid_t process) {
           return holds_master_of(process, path.substr(folder.size()));
         });
}

bool is_foreign_terminal(int fd) {
  struct stat file{};
  return fstat(fd, &file) == 0 && S_ISCHR(file.st_mode) &&
         major(file.st_rdev) == UNIX98_PTY_SLAVE_MAJOR &&
         !is_own_terminal("/dev/pts/" + std::to_string(minor(file.st_rdev)));
}

// A second set of rules can only narrow the first, so this one names all else.
bool give_up_terminals() {
  namespace fs = std::filesystem;
  static bool given_up = false;
  if (given_up) return true;
  Landlock rules(true);
  std::error_code unreachable;
  for (const char* folder : {"/", "/dev"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreachable)) {
      const auto is_entry = [&](auto path) { return fs::equivalent(path, entry, unreachable); };
      if (std::ranges::none_of(std::array{"/", "/dev", "/dev/pts"}, is_entry)) rules.allow(entry);
    }
  }
  given_up = rules.enter();
  return given_up;
}

Answer open_environment(const Syscall& call) {
  const int flags = call.open_flags();
  const char* name = call.path().name;
  const std::string_view path = name != nullptr ? name : "";
  if (!path.ends_with("/environ") || (flags & (O_ACCMODE | O_PATH)) != O_RDONLY ||
      (path != "/proc/self/environ" && path != "/proc/thread-self/environ" &&
       path != "/proc/" + std::to_string(getpid()) + "/environ")) {
    return std::nullopt;
  }
  const int fd = memfd_create("environ", (flags & O_CLOEXEC) != 0 ? MFD_CLOEXEC : 0);
  if (fd < 0) return -errno;
  const std::string text = environment_text();
  if (pwrite(fd, text.data(), text.size(), 0) == std::ssize(text)) return fd;
  close(fd);
  return -ENOMEM;
}

}  // namespace braid::runtime
