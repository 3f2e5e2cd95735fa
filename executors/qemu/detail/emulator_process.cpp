#include <braid/executors/qemu/detail/emulator_process.hpp>

#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include <braid/base/process/isolation.hpp>
#include <braid/base/process/processes.hpp>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;

// In the child. The guest inherits nothing that the fuzzer has open.
bool prepare_child(const EmulatorPlan& plan, int complaints) {
  const bool ready = isolate_child(plan.stdin_path, plan.output_fd, complaints) &&
                     (plan.cwd.empty() || chdir(plan.cwd.c_str()) == 0) &&
                     (!plan.sandbox || plan.sandbox->enter());
  if (ready) closefrom(STDERR_FILENO + 1);
  return ready;
}

}  // namespace

EmulatorProcess::EmulatorProcess(const EmulatorPlan& plan, int channel_id)
    : complaints_(memfd_create("complaints", MFD_CLOEXEC)) {
  const StringArray arguments = plan.launch.emulator_arguments();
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
  if (!gone()) ask_to_end();
  if (gone() && WIFEXITED(*status_)) return;
  if (!gone()) kill(pid_, SIGKILL);
  // Twice, for those that were forked meanwhile.
  for (int round = 0; round < 2; ++round) {
    for (const pid_t process : processes_in_session(pid_)) kill(process, SIGKILL);
  }
  if (!gone()) waitpid(pid_, nullptr, 0);
}

// Asked nicely, it ends its descendants and removes their files.
void EmulatorProcess::ask_to_end() {
  constexpr auto patience = 400ms;
  kill(pid_, SIGTERM);
  kill(pid_, SIGCONT);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!gone() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(200us);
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
