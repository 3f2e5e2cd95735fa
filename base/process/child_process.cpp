#include <braid/base/process/child_process.hpp>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace braid {
namespace {

// Asks waitid about a child without reaping it. Returns nothing if the child is already gone.
std::optional<siginfo_t> peek_at(pid_t child, int flags) {
  siginfo_t info{};
  const long result =
      TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOWAIT | flags));
  return result == 0 ? std::optional(info) : std::nullopt;
}

std::optional<int> wait_status_of(const std::optional<siginfo_t>& info) {
  // Another thread may be tracing the child, and its traps are that thread's business.
  if (!info || info->si_pid == 0 || info->si_code == CLD_TRAPPED) return std::nullopt;
  if (info->si_code == CLD_STOPPED) return W_STOPCODE(info->si_status);
  return info->si_code == CLD_EXITED ? W_EXITCODE(info->si_status, 0) : info->si_status;
}

}  // namespace

Pipe::Pipe(const char* failure) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), failure);
  }
  reader = UniqueFd(ends[0]);
  writer = UniqueFd(ends[1]);
}

std::optional<ChildProcess> ChildProcess::fork(const Options& options) {
  const pid_t parent = getpid();
  const pid_t pid = ::fork();
  if (pid < 0) throw std::system_error(errno, std::generic_category(), options.failure);
  if (pid > 0) return ChildProcess(pid);
  // The parent may have died before the request was made.
  if (options.death_signal != 0 &&
      (prctl(PR_SET_PDEATHSIG, options.death_signal) != 0 || getppid() != parent)) {
    _exit(EXIT_FAILURE);
  }
  return std::nullopt;
}

ChildProcess ChildProcess::run(const Options& options, const std::function<int()>& body) {
  std::optional<ChildProcess> child = fork(options);
  // No exception may unwind into the child's copy of the parent's stack.
  if (!child) [&]() noexcept { _exit(body()); }();
  return std::move(*child);
}

ChildProcess ChildProcess::execute(const Options& options, const std::string& program,
                                   const StringArray& arguments, const StringArray& environment,
                                   const std::function<bool()>& prepare) {
  return run(options, [&] {
    if (prepare()) execve(program.c_str(), arguments.get(), environment.get());
    std::perror(options.failure.c_str());
    return EXIT_FAILURE;
  });
}

std::optional<ChildProcess> ChildProcess::shell(const Script& script) {
  std::vector<std::string> words = {"sh", "-c", script.text, "sh"};
  words.insert(words.end(), script.arguments.begin(), script.arguments.end());
  const StringArray arguments(std::move(words));

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (script.input_fd) posix_spawn_file_actions_adddup2(&files, *script.input_fd, STDIN_FILENO);
  if (script.output_fd) posix_spawn_file_actions_adddup2(&files, *script.output_fd, STDOUT_FILENO);
  if (script.bare) posix_spawn_file_actions_addclosefrom_np(&files, STDOUT_FILENO);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (script.group) {
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setpgroup(&attributes, *script.group);
  }

  pid_t pid = 0;
  const int error = posix_spawn(&pid, "/bin/sh", &files, &attributes, arguments.get(),
                                script.bare ? nullptr : environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error == 0 ? std::optional(ChildProcess(pid)) : std::nullopt;
}

ChildProcess::~ChildProcess() {
  if (pid_ == 0) return;
  signal(SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

bool ChildProcess::has_ended() const {
  const std::optional<siginfo_t> info = peek_at(pid_, WNOHANG);
  return !info || wait_status_of(info);
}

std::optional<int> ChildProcess::status() const { return wait_status_of(peek_at(pid_, WNOHANG)); }

std::optional<int> ChildProcess::status_or_stop() const {
  return wait_status_of(peek_at(pid_, WNOHANG | WSTOPPED));
}

void ChildProcess::wait() const {
  while (!has_ended()) peek_at(pid_, 0);
}

bool ChildProcess::wait_for(std::chrono::milliseconds time) const {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + time;
  const UniqueFd handle(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
  for (pollfd ending{handle.get(), POLLIN, 0}; !has_ended();) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return false;
    poll(&ending, 1, handle ? static_cast<int>(left) : 1);  // An old kernel has no such handles.
  }
  return true;
}

void ChildProcess::signal(int number) const {
  if (!has_ended()) kill(pid_, number);
}

void ChildProcess::signal_group(int number) const { kill(-pid_, number); }

}  // namespace braid
