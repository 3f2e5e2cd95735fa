#include <braid/executors/detail/containment/child_watch.hpp>

#include <sys/ptrace.h>
#include <sys/wait.h>

#include <csignal>
#include <future>
#include <set>
#include <thread>

namespace braid::detail {
namespace {

constexpr long max_tracers = 64;
constexpr int own_tracees = __WALL | __WNOTHREAD;

bool is_fault_or_abort(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
         signal == SIGABRT;
}

bool was_sent_by_another(pid_t process) {
  siginfo_t signal{};
  ptrace(PTRACE_GETSIGINFO, process, nullptr, &signal);
  return signal.si_code <= 0 && signal.si_pid != process;
}

// The process goes on as it would untraced. The parent is let go once it has forked.
void resume(pid_t process, int status, bool is_parent) {
  const int event = status >> 16;
  const long signal = WSTOPSIG(status);
  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    ptrace(PTRACE_LISTEN, process, nullptr, 0L);
  } else {
    ptrace(is_parent ? PTRACE_DETACH : PTRACE_CONT, process, nullptr, event == 0 ? signal : 0L);
  }
}

void trace_children_of(pid_t parent, std::atomic<int>& crash) {
  std::set<pid_t> killed;  // A fault's signal that another process sends is no crash.
  // The parent hears of a death only once it is collected here, so it is recorded before that.
  for (siginfo_t change{}; waitid(P_ALL, 0, &change, WEXITED | WNOWAIT | own_tracees) == 0;) {
    const pid_t process = change.si_pid;
    const bool died = change.si_code == CLD_KILLED || change.si_code == CLD_DUMPED;
    if (died && process != parent && is_fault_or_abort(change.si_status) &&
        killed.erase(process) == 0) {
      int none = 0;
      crash.compare_exchange_strong(none, change.si_status);
    }
    int status = 0;
    if (waitpid(process, &status, own_tracees) != process || !WIFSTOPPED(status)) continue;
    if (is_fault_or_abort(WSTOPSIG(status)) && was_sent_by_another(process)) killed.insert(process);
    resume(process, status, process == parent);
  }
}

}  // namespace

void ChildWatch::follow_fork_of(pid_t thread) try {
  if (crash_.use_count() > max_tracers) return;
  std::promise<void> attempt;
  const std::future<void> attempted = attempt.get_future();
  // Only the thread that has attached to a process may handle its stops.
  std::thread([thread, crash = crash_, attempt = std::move(attempt)]() mutable {
    const long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    const bool attached = ptrace(PTRACE_SEIZE, thread, nullptr, options) == 0;
    attempt.set_value();
    if (attached) trace_children_of(thread, *crash);
  }).detach();
  attempted.wait();
} catch (const std::system_error&) {
  return;  // There is no thread to spare, so this child goes unwatched.
}

}  // namespace braid::detail
