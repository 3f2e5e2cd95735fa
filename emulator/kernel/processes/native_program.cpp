#include <braid/emulator/kernel/processes/native_program.hpp>

#include <sys/wait.h>

#include <braid/base/files.hpp>
#include <braid/emulator/kernel/files/own_files.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

// The child's id on the host, or the call's error.
Result start_natively(Runtime& runtime, const Syscall& call) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return -errno;
  const UniqueFd from_child(ends[0]);
  UniqueFd to_parent(ends[1]);
  const pid_t child = bridge_fork();
  if (child < 0) return -errno;
  Result failure = -EPERM;
  if (child == 0) {
    if (!runtime.config.containment.on || give_up_terminals()) failure = call.pass_on();
    _exit(write(to_parent.get(), &failure, sizeof failure) > 0 ? 0 : 1);
  }
  to_parent = {};
  if (TEMP_FAILURE_RETRY(read(from_child.get(), &failure, sizeof failure)) <= 0) return child;
  waitpid(child, nullptr, 0);
  return failure;
}

}  // namespace

// Shells rely on the error for a script that has no "#!" line, and then read it themselves.
Answer refusal_by_host(const Syscall& call) {
  const PathAt path = call.path();
  if (path.name == nullptr) return -EFAULT;
  if (faccessat(path.directory, path.name, X_OK, AT_EMPTY_PATH) != 0) return -errno;
  std::array<char, 128> start{};
  const UniqueFd file(openat(path.directory, path.name, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const ssize_t size = read(file.get(), start.data(), start.size());
  const std::string_view text(start.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  const bool is_text = size >= 0 && text.find('\0') == std::string_view::npos;
  return is_text && !text.starts_with("#!") ? Answer(-ENOEXEC) : Answer();
}

Result run_natively(Runtime& runtime, const Syscall& call) {
  HostSignals::hear_of_children(true);
  const Result child = start_natively(runtime, call);
  if (failed(child)) {
    HostSignals::hear_of_children(false);
    return child;
  }
  // It may use the input unseen.
  runtime.jobs.current().crash_claims.pass(protocol::Milestone::touched_input);
  runtime.processes.release_vfork_parent();
  runtime.files.close_all();

  const siginfo_t end = runtime.turns.stand_in_for(static_cast<pid_t>(child));
  runtime.monitor.end_unobserved(end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0)
                                                           : end.si_status);
  return bridge_restart;
}

}  // namespace braid::runtime
