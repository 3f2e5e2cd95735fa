#include <braid/executors/target/native_process.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include <braid/base/process/isolation.hpp>
#include <braid/base/process/string_array.hpp>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;

constexpr off_t complaints_capacity = 64 << 10;

// It cannot grow, whatever the program writes.
UniqueFd complaints_file() {
  UniqueFd file(memfd_create("complaints", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (ftruncate(file.get(), complaints_capacity) != 0) return {};
  fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW);
  return file;
}

// In the child.
bool prepare(const NativePlan& plan, std::span<const Handover> handovers, int complaints) {
  // Addresses reach comparisons and hash tables, so runs repeat only if they do. A container may
  // forbid this.
  personality(ADDR_NO_RANDOMIZE);
  if (!isolate_child("/dev/null", plan.output_fd, complaints, Leads::group)) return false;
  // On SIGTERM a fork server kills its child too.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  for (const auto [fd, as] : handovers) {
    if (dup2(fd, as) < 0 || fcntl(as, F_SETFD, 0) != 0) return false;
  }
  return (plan.cwd.empty() || chdir(plan.cwd.c_str()) == 0) && (!plan.contain || plan.contain());
}

}  // namespace

NativeProcess::NativeProcess(const NativePlan& plan, std::span<const Handover> handovers)
    : complaints_(plan.keep_complaints ? complaints_file()
                                       : UniqueFd(open("/dev/null", O_WRONLY | O_CLOEXEC))) {
  const StringArray arguments(plan.arguments);
  const StringArray environment(plan.environment.variables);
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start the target");
  if (pid_ > 0) {
    setpgid(pid_, pid_);  // It may not have got that far.
    keeper_.emplace(pid_);
    return;
  }
  if (prepare(plan, handovers, complaints_.get())) {
    execve(plan.program.c_str(), arguments.get(), environment.get());
  }
  std::perror("cannot start the target");
  _exit(EXIT_FAILURE);
}

NativeProcess::~NativeProcess() {
  kill(pid_, SIGKILL);  // It may have left its group.
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

// It is left unreaped, so that its number cannot come to mean another process or group.
std::optional<int> NativeProcess::status() const {
  siginfo_t info{};
  waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status;
}

std::string NativeProcess::complaints() const {
  std::array<char, 1024> text{};
  return pread(complaints_.get(), text.data(), text.size() - 1, 0) > 0 ? text.data() : "";
}

void NativeProcess::await_end() const {
  for (auto waited = 0ms; waited < 2s && !status(); ++waited) std::this_thread::sleep_for(1ms);
}

StartFailure NativeProcess::failure() const {
  await_end();
  return {status(), complaints()};
}

}  // namespace braid::detail
