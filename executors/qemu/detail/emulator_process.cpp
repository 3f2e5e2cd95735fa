#include <braid/executors/qemu/detail/emulator_process.hpp>

#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>

#include <braid/base/process/isolation.hpp>
#include <braid/base/process/processes.hpp>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;

// Runs in the child. The guest inherits nothing that the fuzzer has open.
bool prepare_child(const EmulatorPlan& plan, int error_fd) {
  const bool ready = isolate_child(plan.stdin_path, plan.output_fd, error_fd) &&
                     (plan.cwd.empty() || chdir(plan.cwd.c_str()) == 0) &&
                     (!plan.sandbox || plan.sandbox->enter());
  if (ready) closefrom(STDERR_FILENO + 1);
  return ready;
}

}  // namespace

EmulatorProcess::EmulatorProcess(const EmulatorPlan& plan, int channel_id)
    : error_file_(memfd_create("complaints", MFD_CLOEXEC)),
      child_(ChildProcess::execute({"cannot start the emulator", SIGKILL}, plan.emulator,
                                   plan.launch.emulator_arguments(),
                                   plan.launch.emulator_environment(channel_id, {}),
                                   [&] { return prepare_child(plan, error_file_.get()); })) {}

EmulatorProcess::~EmulatorProcess() {
  // On SIGTERM the emulator ends its descendants and removes their files.
  child_.signal(SIGTERM);
  child_.signal(SIGCONT);
  child_.wait_for(400ms);
  child_.signal(SIGKILL);
  // A start-up that is given up leaves its other processes, which must not meet the next one's in
  // the shared memory. The second round catches those that were forked during the first.
  for (int round = 0; round < 2; ++round) {
    for (const pid_t process : processes_in_session(pid())) kill(process, SIGKILL);
  }
}

std::string EmulatorProcess::error_output() const {
  std::array<char, 1024> text{};
  const ssize_t size = pread(error_file_.get(), text.data(), text.size(), 0);
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace braid::detail
