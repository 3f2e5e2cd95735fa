#include <braid/base/process/isolation.hpp>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace braid {
namespace {

bool open_as(int fd, const char* path, int flags) {
  const int opened = open(path, flags);
  return opened == fd || (dup2(opened, fd) == fd && close(opened) == 0);
}

bool leave_terminal(Leads leads) {
  if (leads == Leads::session) return setsid() >= 0;
  if (const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK); terminal >= 0) {
    ioctl(terminal, TIOCNOTTY);
    close(terminal);
  }
  return setpgid(0, 0) == 0;
}

}  // namespace

bool isolate_child(const std::string& stdin_path, std::optional<int> output_fd, int error_fd,
                   Leads leads) {
  if (output_fd) {
    if (dup2(*output_fd, STDOUT_FILENO) < 0) return false;
  } else if (dup2(error_fd, STDERR_FILENO) < 0 || !open_as(STDOUT_FILENO, "/dev/null", O_WRONLY)) {
    return false;
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  const rlimit no_core{0, 0};

  return leave_terminal(leads) && setrlimit(RLIMIT_CORE, &no_core) == 0 &&
         open_as(STDIN_FILENO, stdin_path.c_str(), O_RDONLY);
}

}  // namespace braid
