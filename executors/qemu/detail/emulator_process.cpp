#include <braid/executors/qemu/detail/emulator_process.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;

bool open_as(int fd, const char* path, int flags) {
  const int opened = open(path, flags);
  return opened == fd || dup2(opened, fd) == fd;
}

// In the child. The guest starts as from a shell, whatever the fuzzer has open, blocked or ignored.
bool prepare_child(const EmulatorPlan& plan, int complaints) {
  if (plan.output_fd) {
    if (dup2(*plan.output_fd, STDOUT_FILENO) < 0) return false;
  } else if (dup2(complaints, STDERR_FILENO) < 0 ||
             !open_as(STDOUT_FILENO, "/dev/null", O_WRONLY)) {
    return false;
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  const rlimit no_core{0, 0};

  // A session of its own keeps it from the terminal, and Ctrl-C from it.
  const bool ready = setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
                     setrlimit(RLIMIT_CORE, &no_core) == 0 &&
                     open_as(STDIN_FILENO, plan.stdin_path.c_str(), O_RDONLY) &&
                     (plan.cwd.empty() || chdir(plan.cwd.c_str()) == 0) &&
                     (!plan.confinement || plan.confinement->enter());
  if (ready) closefrom(STDERR_FILENO + 1);
  return ready;
}

}  // namespace

EmulatorProcess::EmulatorProcess(const EmulatorPlan& plan, int channel_id)
    : complaints_(memfd_create("complaints", MFD_CLOEXEC)) {
  const StringArray arguments = plan.launch.emulator_arguments(plan.sysroot);
  const StringArray environment = plan.launch.emulator_environment(channel_id, {});
  pid_ = fork();
  if (pid_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start the emulator");
  if (pid_ > 0) return;
  if (prepare_child(plan, complaints_.get())) {
    execve(plan.emulator.c_str(), arguments.get(), environment.get());
  }
  std::perror("cannot start the emulator");
  _exit(EXIT_FAILURE);
}

EmulatorProcess::~EmulatorProcess() {
  // Asked nicely, it ends its descendants and removes their files.
  constexpr auto patience = 400ms;
  if (gone()) return;
  kill(pid_, SIGTERM);
  kill(pid_, SIGCONT);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!gone() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(200us);
  if (gone()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::optional<int> EmulatorProcess::status() {
  int status = 0;
  if ((!status_ || WIFSTOPPED(*status_)) && waitpid(pid_, &status, WNOHANG | WUNTRACED) == pid_) {
    status_ = status;
  }
  return status_;
}

std::string EmulatorProcess::complaints() const {
  std::array<char, 1024> text{};
  const ssize_t size = pread(complaints_.get(), text.data(), text.size(), 0);
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace braid::detail
