#include <braid/framework/team/instance_process.hpp>

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <system_error>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid::framework {
namespace {

// Nothing may unwind into the supervisor's frames, of which this process has a copy.
[[noreturn]] void live(pid_t supervisor, const std::function<void()>& body) noexcept {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == supervisor) body();
  std::fflush(nullptr);
  _exit(0);
}

}  // namespace

InstanceProcess::InstanceProcess(const std::function<void(MessageSocket&)>& body) {
  std::pair<MessageSocket, MessageSocket> ends = MessageSocket::make_pair();
  const pid_t supervisor = getpid();
  std::fflush(nullptr);
  pid_ = fork();
  if (pid_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start another instance");
  }
  if (pid_ == 0) live(supervisor, [&] { body(ends.second); });
  socket_ = std::move(ends.first);
}

InstanceProcess::~InstanceProcess() {
  if (fate_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void InstanceProcess::signal(int number) const {
  if (!fate_) kill(pid_, number);
}

std::optional<std::string> InstanceProcess::fate() {
  int status = 0;
  if (!fate_ && waitpid(pid_, &status, WNOHANG) != 0) {
    fate_ = WIFSIGNALED(status) ? "died of " + signal_name(WTERMSIG(status))
                                : fmt::format("ended with status {}", WEXITSTATUS(status));
  }
  return fate_;
}

}  // namespace braid::framework
