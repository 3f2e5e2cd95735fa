#include <braid/executors/containment/syscall_filter.hpp>

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <memory>

#include <braid/base/process/landlock.hpp>
#include <braid/base/process/quiet_thread.hpp>

namespace braid::executor_support {
namespace {

// Calls from here on are newer than these rules, and some of them change files. Programs are used
// to finding them missing.
constexpr unsigned first_unknown_call = 452;

constexpr int pretend = 0;  // An errno of 0 makes the call succeed and do nothing.

using Calls = std::initializer_list<const char*>;
using Conditions = std::initializer_list<scmp_arg_cmp>;

class Rules {
 public:
  Rules() {
    check(context_ ? 0 : -ENOMEM);
    check(seccomp_arch_add(context_.get(), SCMP_ARCH_X86));
  }

  void fail(int error, Calls calls, Conditions conditions = {}) {
    add(SCMP_ACT_ERRNO(static_cast<unsigned>(error)), calls, conditions);
  }
  void hold(Calls calls, Conditions conditions = {}) { add(SCMP_ACT_NOTIFY, calls, conditions); }

  [[nodiscard]] std::vector<sock_filter> program() const {
    std::vector<sock_filter> program = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, first_unknown_call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS)};
    const UniqueFd file(memfd_create("filter", MFD_CLOEXEC));
    check(seccomp_export_bpf(context_.get(), file.get()));
    lseek(file.get(), 0, SEEK_SET);
    for (sock_filter next{}; read(file.get(), &next, sizeof next) == sizeof next;) {
      program.push_back(next);
    }
    return program;
  }

 private:
  void add(std::uint32_t action, Calls calls, Conditions conditions) {
    for (const char* call : calls) {
      check(seccomp_rule_add_array(context_.get(), action, seccomp_syscall_resolve_name(call),
                                   static_cast<unsigned>(conditions.size()), conditions.begin()));
    }
  }

  static void check(int result) {
    if (result >= 0) return;
    throw std::system_error(-result, std::generic_category(), "cannot contain the target");
  }

  std::unique_ptr<void, void (*)(scmp_filter_ctx)> context_{seccomp_init(SCMP_ACT_ALLOW),
                                                            seccomp_release};
};

scmp_arg_cmp is_not(unsigned argument, std::uint64_t value) {
  return {argument, SCMP_CMP_NE, value, 0};
}

scmp_arg_cmp is_int(unsigned argument, std::uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, value};
}

void add_common_rules(Rules& rules) {
  rules.fail(ENOSYS, {"io_uring_setup"});  // Its operations would bypass the filter.
  rules.fail(EPERM, {"shmget", "semget", "msgget", "semctl", "msgctl", "msgsnd", "msgrcv",
                     "mq_open", "mq_unlink", "add_key", "request_key", "keyctl"});
  for (const std::uint64_t request : {FS_IOC_SETFLAGS, FS_IOC32_SETFLAGS, FS_IOC_FSSETXATTR}) {
    rules.fail(EPERM, {"ioctl"}, {is_int(1, request)});
  }
  // The target's processes are known by their session, or natively by their group.
  rules.fail(pretend, {"setsid"});
}

void add_native_rules(Rules& rules) {
  rules.fail(pretend, {"setpgid"});
  rules.fail(pretend, {"chmod",       "fchmod",    "fchmodat",  "chown",       "chown32",
                       "fchown",      "fchown32",  "lchown",    "lchown32",    "fchownat",
                       "utime",       "utimes",    "futimesat", "utimensat",   "utimensat_time64",
                       "setxattr",    "lsetxattr", "fsetxattr", "removexattr", "lremovexattr",
                       "fremovexattr"});
  rules.fail(EPERM, {"prlimit64"}, {is_not(0, 0), is_not(2, 0)});
  rules.fail(EPERM, {"setpriority"}, {is_not(0, PRIO_PROCESS)});
  rules.fail(EPERM, {"setpriority"}, {is_not(1, 0)});
}

void hold_opening(Rules& rules, std::uint64_t mask, std::uint64_t flags) {
  rules.hold({"open"}, {{1, SCMP_CMP_MASKED_EQ, mask, flags}});
  rules.hold({"openat"}, {{2, SCMP_CMP_MASKED_EQ, mask, flags}});
}

// A run that opens files only to read them makes none of these calls. Where a filter cannot see a
// call's flags, the call is missing, and programs use its older form.
void hold_names_and_forks(Rules& rules) {
  for (const std::uint64_t flag : {O_WRONLY, O_RDWR, O_CREAT, O_NOFOLLOW}) {
    hold_opening(rules, flag, flag);
  }
  rules.hold({"creat", "mkdir", "mkdirat", "mknod", "mknodat", "symlink", "symlinkat", "link",
              "linkat", "rename", "renameat", "renameat2", "unlink", "unlinkat", "rmdir"});
  rules.hold({"fork", "vfork", "execve", "execveat"});
  rules.hold({"clone"}, {{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD | CLONE_UNTRACED, 0}});
  rules.fail(ENOSYS, {"clone3", "openat2"});
}

void hold_truncation(Rules& rules) {
  rules.hold({"truncate", "truncate64"});
  hold_opening(rules, O_TRUNC, O_TRUNC);
}

void hold_signals(Rules& rules) {
  rules.hold({"kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"});
  for (const std::uint64_t command : {F_SETOWN, F_SETOWN_EX}) {
    rules.hold({"fcntl", "fcntl64"}, {is_int(1, command)});
  }
  for (const std::uint64_t request : {FIOSETOWN, SIOCSPGRP}) {
    rules.hold({"ioctl"}, {is_int(1, request)});
  }
  rules.fail(ENOSYS, {"pidfd_send_signal"});
}

// Before Linux 5.16, a filter also switched off some of the CPU's speculation.
int install(const std::vector<sock_filter>& steps, unsigned long flags) {
  const sock_fprog program{static_cast<unsigned short>(steps.size()),
                           const_cast<sock_filter*>(steps.data())};
  return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                  SECCOMP_FILTER_FLAG_SPEC_ALLOW | flags, &program));
}

}  // namespace

bool SyscallFilter::available() {
  const std::uint32_t action = SECCOMP_RET_ERRNO;
  return syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action) == 0;
}

// A filter binds only the thread that installs it, so a throwaway thread can try one.
bool SyscallFilter::can_hold_calls() {
  bool can = false;
  quiet_thread([&] {
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    can = static_cast<bool>(UniqueFd(
        install({BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}, SECCOMP_FILTER_FLAG_NEW_LISTENER)));
  }).join();
  return can;
}

SyscallFilter::SyscallFilter(Runs runs, bool network, Namespace space)
    : holds_calls_(runs == Runs::natively && can_hold_calls()) {
  if (!available()) return;
  Rules rules;
  add_common_rules(rules);
  if (runs == Runs::natively) add_native_rules(rules);
  if (holds_calls_) {
    hold_names_and_forks(rules);
    if (Landlock::version() < Landlock::guards_truncation) hold_truncation(rules);
    if (Landlock::version() < Landlock::guards_signals) hold_signals(rules);
  }
  if (!network && holds_calls_ && space == Namespace::own) {
    rules.hold({"socket", "connect", "sendto", "sendmmsg", "socketcall"});
    rules.hold({"sendmsg"}, {{2, SCMP_CMP_MASKED_EQ, SyscallFilter::never_held, 0}});
  } else if (!network && runs == Runs::natively) {
    rules.fail(EACCES, {"socket"});
  }
  if (!network && runs == Runs::emulated) rules.fail(EACCES, {"socket"}, {is_not(0, AF_UNIX)});
  program_ = rules.program();
}

bool SyscallFilter::enter(UniqueFd& listener) const {
  if (!holds_calls_) return program_.empty() || install(program_, 0) == 0;
  // Since Linux 5.19, no signal interrupts a call that the fuzzer has begun to carry out.
  for (const unsigned long waiting : {SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0UL}) {
    listener = UniqueFd(install(program_, SECCOMP_FILTER_FLAG_NEW_LISTENER | waiting));
    if (listener) return true;
  }
  return false;
}

}  // namespace braid::executor_support
