#include <braid/executors/containment/sandbox.hpp>

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/path_text.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/containment/call_broker.hpp>

namespace braid::executor_support {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_list = 16'000;

// Root's target can still read any file and become another user, but no longer set the clock, mount
// a disk or raise its limits.
bool drop_capabilities() {
  constexpr std::uint32_t kept = 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER |
                                 1 << CAP_FSETID | 1 << CAP_SETGID | 1 << CAP_SETUID;
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> held{};
  if (syscall(SYS_capget, &header, held.data()) != 0) return false;
  held = {{{held[0].effective & kept, held[0].permitted & kept, held[0].inheritable & kept}, {}}};
  return syscall(SYS_capset, &header, held.data()) == 0;
}

// The emulator checks each call itself, so there the kernel is only a second line of defence.
void check_kernel(Runs runs, const Session& session) {
  if (runs == Runs::natively) {
    if (const auto obstacle = obstacle_to_containment()) {
      throw UsageError(
          fmt::format("{}, so a target that runs natively cannot be contained; use "
                      "the emulator with -Q, or give --no-containment",
                      *obstacle));
    }
    if (SyscallFilter::can_hold_calls()) return;
    session.notice(
        "warning: Braid runs under another seccomp supervisor, so the target can make temporary "
        "files only in TMPDIR, and crashes of its children go unseen; use the emulator with -Q");
  } else if (Landlock::version() == 0 || !SyscallFilter::available()) {
    session.notice(fmt::format(
        "warning: this kernel has no {}, so only the emulator's own checks contain the target",
        Landlock::version() > 0 ? "seccomp" : "Landlock (Linux 5.13)"));
  }
}

}  // namespace

bool needs_missing_supervisor() {
  const long version = Landlock::version();
  return version > 0 && version < Landlock::guards_signals && !SyscallFilter::can_hold_calls();
}

std::optional<std::string> obstacle_to_containment() {
  if (Landlock::version() == 0) return "this kernel has no Landlock (Linux 5.13)";
  if (!SyscallFilter::available()) return "this kernel has no seccomp";
  if (needs_missing_supervisor()) {
    return "Braid runs under another seccomp supervisor, on a kernel before Linux 6.12";
  }
  return std::nullopt;
}

std::vector<std::string> writable_paths(const Target& target) {
  std::vector<std::string> paths;
  std::size_t length = 0;
  for (const std::string& given : target.writable) {
    std::error_code error;
    const std::string& path = paths.emplace_back(fs::canonical(given, error));
    if (error) {
      throw UsageError(fmt::format("--allow-write {}: {}; create the folder, or check its path",
                                   quoted(given), error.message()));
    }
    length += path.size() + 1;
    if (length > longest_list || path.find('\n') != std::string::npos) {
      throw UsageError(fmt::format(
          "--allow-write takes {} bytes of paths, without line breaks; name a folder further up",
          with_commas(longest_list)));
    }
  }
  return paths;
}

Sandbox::Sandbox(Runs runs, const Session& session, const Scratch& scratch,
                 std::optional<int> output_fd, Namespace space)
    : writable_(writable_paths(session.settings.target)),
      landlock_(session.settings.target.allow_network),
      filter_(runs, session.settings.target.allow_network, space) {
  landlock_.allow(scratch.root());
  landlock_.allow(scratch.input());
  for (const std::string_view device : harmless_devices) landlock_.allow(device);
  if (runs == Runs::emulated) {  // The runtime keeps it to the terminals that it has made.
    landlock_.allow("/dev/ptmx");
    landlock_.allow("/dev/pts");
  }
  for (const std::string& path : writable_) landlock_.allow(path);
  if (output_fd) {  // The target may open them again, as /dev/stdout and /dev/stderr.
    for (const int fd : {*output_fd, STDERR_FILENO}) {
      landlock_.allow(fmt::format("/proc/self/fd/{}", fd));
    }
  }
  check_kernel(runs, session);
}

// PR_SET_NO_NEW_PRIVS also keeps root from regaining its capabilities by executing a program.
bool Sandbox::enter(const CallBroker* broker) const {
  UniqueFd listener;
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && drop_capabilities() && landlock_.enter() &&
         filter_.enter(listener) && (!listener || broker->register_child(listener));
}

}  // namespace braid::executor_support
