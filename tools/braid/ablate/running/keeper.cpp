#include "ablate/running/keeper.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <thread>

#include <braid/base/process/processes.hpp>

namespace braid::ablate {
namespace {

[[noreturn]] void keep(pid_t parent, const std::function<void()>& job) {
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
  closefrom(STDERR_FILENO + 1);

  int status = EXIT_SUCCESS;
  try {
    if (getppid() == parent) job();
  } catch (...) {
    status = EXIT_FAILURE;  // Nothing may unwind into this copy of the parent's stack.
  }
  end_descendants();
  _exit(status);
}

}  // namespace

Keeper::Keeper(const std::function<void()>& job) {
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, no child could be waited for.
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a trial");
  if (pid_ == 0) keep(parent, job);
}

Keeper::~Keeper() {
  interrupt();
  while (!ended()) std::this_thread::sleep_for(poll_period);
}

void Keeper::interrupt() const {
  if (pid_ > 0) kill(pid_, SIGTERM);
}

bool Keeper::ended() {
  if (pid_ > 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
  return pid_ == 0;
}

// Each child that dies hands its own to this process, so this goes on until there is none.
void end_descendants() {
  for (pid_t reaped = 0; reaped >= 0; reaped = waitpid(-1, nullptr, WNOHANG)) {
    if (reaped > 0) continue;
    for (const pid_t process : descendants_of(getpid())) kill(process, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace braid::ablate
