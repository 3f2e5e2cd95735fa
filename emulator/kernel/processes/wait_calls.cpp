#include <braid/emulator/kernel/processes/wait_calls.hpp>

#include <sys/wait.h>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime::wait_calls {
namespace {

constexpr unsigned common_options =
    WNOHANG | WSTOPPED | WCONTINUED | __WNOTHREAD | __WALL | __WCLONE;

// Which children a call asks about. Zero stands for any.
struct Children {
  pid_t id = 0;
  pid_t group = 0;
};

unsigned option_for(int status) {
  return WIFSTOPPED(status) ? WSTOPPED : (WIFCONTINUED(status) ? WCONTINUED : WEXITED);
}

// Gives what report(ProcessRecord) does for the first child that has news, or 0 with WNOHANG.
Result wait_for(Runtime& runtime, Children wanted, unsigned options, auto&& report) {
  if ((options & (__WCLONE | __WALL)) == __WCLONE) return -ECHILD;
  const pid_t own = runtime.tree.own().id;
  bool any = false;
  for (ProcessRecord& child : runtime.tree.records()) {
    if (child.state == ProcessRecord::State::none || child.parent != own ||
        (wanted.id != 0 && child.id != wanted.id) ||
        (wanted.group != 0 && child.group != wanted.group)) {
      continue;
    }
    any = any || child.alive() || (options & WEXITED) != 0;
    if (!child.has_news || (options & option_for(child.status)) == 0) continue;
    if ((options & WNOWAIT) != 0) return report(child);
    child.has_news = false;
    if (!child.alive()) {
      child.state = ProcessRecord::State::none;
      runtime.process.clock.add_child(child.cpu_time);
    }
    return report(child);
  }
  if (!any) return -ECHILD;
  if ((options & WNOHANG) != 0) {
    runtime.scheduler.end_turn();  // The caller will probably ask again.
    return 0;
  }
  Wait& wait = runtime.scheduler.wait();
  wait.restarts = wait.awaits_process = true;
  return *runtime.scheduler.block();
}

int status_for_guest(int status) {
  if (WIFSTOPPED(status)) return W_STOPCODE(bridge_for_guest(bridge_signals, WSTOPSIG(status)));
  return WIFSIGNALED(status) ? bridge_for_guest(bridge_signals, WTERMSIG(status)) : status;
}

}  // namespace

// A 32-bit CPU's waitpid lacks the last argument.
Result wait4(Runtime& runtime, const Syscall& call) {
  const pid_t whom = call.int_arg(0);
  const auto options = static_cast<unsigned>(call.args[2]);
  if ((options & ~common_options) != 0) return -EINVAL;
  if (whom == INT_MIN) return -ESRCH;
  Children wanted{std::max(whom, 0), whom < -1 ? -whom : 0};
  if (whom == 0) wanted.group = runtime.tree.own().group;
  const Address usage = call.name() == "waitpid" ? 0 : call.args[3];
  return wait_for(runtime, wanted, options | WEXITED, [&](const ProcessRecord& child) {
    const bool stored =
        (call.args[1] == 0 || store_guest(call.args[1], status_for_guest(child.status))) &&
        (usage == 0 || Clock::store_usage(usage, child.cpu_time));
    return stored ? child.id : -EFAULT;
  });
}

Result waitid(Runtime& runtime, const Syscall& call) {
  const int kind = call.int_arg(0);
  const pid_t id = call.int_arg(1);
  const auto options = static_cast<unsigned>(call.args[3]);
  if ((options & ~(common_options | WEXITED | WNOWAIT)) != 0 ||
      (options & (WEXITED | WSTOPPED | WCONTINUED)) == 0 || kind < P_ALL || kind > P_PIDFD ||
      (kind != P_ALL && id < (kind == P_PID ? 1 : 0))) {
    return -EINVAL;
  }
  Children wanted;
  if (kind == P_PGID) wanted.group = id != 0 ? id : runtime.tree.own().group;
  if (kind == P_PID) wanted.id = id;
  if (kind == P_PIDFD) wanted.id = runtime.pidfds.process_of(id);
  if (kind == P_PIDFD && wanted.id == 0) return -EBADF;

  GuestSignal found;
  const Result result = wait_for(runtime, wanted, options, [&](const ProcessRecord& child) {
    found = GuestSignal(news_of(child, runtime.process.identity.uid()));
    return call.args[4] == 0 || Clock::store_usage(call.args[4], child.cpu_time) ? 0 : -EFAULT;
  });
  return result != 0 || call.args[2] == 0 || found.store(call.args[2]) ? result : -EFAULT;
}

}  // namespace braid::runtime::wait_calls
