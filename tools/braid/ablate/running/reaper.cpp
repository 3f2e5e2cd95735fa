#include "ablate/running/reaper.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include <braid/base/process/processes.hpp>

namespace braid::ablate {
namespace {

int run_job(const std::function<void()>& job) {
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
  closefrom(STDERR_FILENO + 1);

  int status = EXIT_SUCCESS;
  try {
    job();
  } catch (...) {
    status = EXIT_FAILURE;
  }
  end_descendants();
  return status;
}

ChildProcess start_reaper(const std::function<void()>& job) {
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, no child would leave a status.
  return ChildProcess::run({"cannot start a trial", SIGTERM}, [&] { return run_job(job); });
}

}  // namespace

Reaper::Reaper(const std::function<void()>& job) : child_(start_reaper(job)) {}

Reaper::~Reaper() {
  interrupt();
  child_.wait();
}

void Reaper::interrupt() const { child_.signal(SIGTERM); }

// This process adopts the children of each one that dies, so it goes on until none is left.
void end_descendants() {
  for (pid_t reaped = 0; reaped >= 0; reaped = waitpid(-1, nullptr, WNOHANG)) {
    if (reaped > 0) continue;
    for (const pid_t process : descendants_of(getpid())) kill(process, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace braid::ablate
