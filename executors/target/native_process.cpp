#include <braid/executors/target/native_process.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/personality.h>

#include <array>
#include <csignal>

#include <braid/base/process/isolation.hpp>

namespace braid::executor_support {
namespace {

constexpr const char* start_failure = "cannot start the target";
constexpr off_t error_file_size = 64 << 10;

// The file has a fixed size, however much the program writes.
UniqueFd make_error_file() {
  UniqueFd file(memfd_create("complaints", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (ftruncate(file.get(), error_file_size) != 0) return {};
  fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW);
  return file;
}

// Runs in the child.
bool prepare(const NativePlan& plan, std::span<const Handover> handovers, int error_fd) {
  // Addresses reach comparisons and hash tables, so runs repeat only if they do. A container may
  // forbid this.
  personality(ADDR_NO_RANDOMIZE);
  if (!isolate_child("/dev/null", plan.output_fd, error_fd, Leads::group)) return false;
  close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  for (const auto [fd, as] : handovers) {
    if (dup2(fd, as) < 0 || fcntl(as, F_SETFD, 0) != 0) return false;
  }
  return (plan.cwd.empty() || chdir(plan.cwd.c_str()) == 0) && (!plan.contain || plan.contain());
}

}  // namespace

NativeProcess::NativeProcess(const NativePlan& plan, std::span<const Handover> handovers)
    : error_file_(plan.keep_error_output ? make_error_file()
                                         : UniqueFd(open("/dev/null", O_WRONLY | O_CLOEXEC))),
      // On SIGTERM a fork server kills its child too.
      child_(ChildProcess::execute({start_failure, SIGTERM}, plan.program,
                                   StringArray(plan.arguments),
                                   StringArray(plan.environment.variables),
                                   [&] { return prepare(plan, handovers, error_file_.get()); })) {
  setpgid(pid(), pid());  // The child may not have got that far.
  // The kernel would signal only the fuzzer's own child. So a shell joins the group, and waits for
  // the fuzzer's end of a pipe to close. A group with a stopped member gets SIGHUP at that moment.
  Pipe pipe(start_failure);
  lifeline_ = std::move(pipe.writer);
  group_killer_ = ChildProcess::shell({.text = "trap '' HUP INT TERM; read _; kill -s KILL 0",
                                       .input_fd = pipe.reader.get(),
                                       .group = pid(),
                                       .bare = true});
}

NativeProcess::~NativeProcess() {
  child_.signal(SIGKILL);  // It may have left its group.
  child_.signal_group(SIGKILL);
}

std::string NativeProcess::error_output() const {
  std::array<char, 1024> text{};
  return pread(error_file_.get(), text.data(), text.size() - 1, 0) > 0 ? text.data() : "";
}

StartFailure NativeProcess::failure() const {
  wait_for();
  return {status(), error_output()};
}

}  // namespace braid::executor_support
