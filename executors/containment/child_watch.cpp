#include <braid/executors/containment/child_watch.hpp>

#include <sys/ptrace.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <future>
#include <iterator>
#include <thread>
#include <utility>

namespace braid::executor_support {
namespace {

// This is far above the quota of tasks, so the program is restarted before it is reached.
constexpr long max_tracers = 4096;
constexpr int own_tracees = __WALL | __WNOTHREAD;

constexpr std::chrono::microseconds nap{50};
constexpr int most_naps = 1000;
// A child that waits for the fuzzer's answer to a call is asleep too, but not for long.
constexpr int naps_of_sleeper = 3;

// What follows the name in /proc/PID/stat. It is empty for a process that is gone.
std::string status_of(pid_t process) {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);
  return line.substr(line.rfind(')') + 1);
}

bool is_asleep(pid_t process) {
  const std::string status = status_of(process);
  return status.empty() || status.starts_with(" S");
}

// Others can tell that such a process has ended before its tracer hears of it.
bool is_exiting(pid_t process) {
  constexpr unsigned exiting = 4;  // The kernel's PF_EXITING.
  unsigned flags = 0;
  std::sscanf(status_of(process).c_str(), "%*s %*s %*s %*s %*s %*s %u", &flags);
  return (flags & exiting) != 0;
}

bool is_fault_or_abort(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
         signal == SIGABRT;
}

bool was_sent_by_another(pid_t process) {
  siginfo_t signal{};
  ptrace(PTRACE_GETSIGINFO, process, nullptr, &signal);
  return signal.si_code <= 0 && signal.si_pid != process;
}

// Resumes a stopped process as if it were not traced. The parent is detached once it has forked.
void resume(pid_t process, int status, bool is_parent) {
  const int event = status >> 16;
  const long signal = WSTOPSIG(status);
  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    ptrace(PTRACE_LISTEN, process, nullptr, 0L);
  } else {
    ptrace(is_parent ? PTRACE_DETACH : PTRACE_CONT, process, nullptr, event == 0 ? signal : 0L);
  }
}

// Returns the new child if the process has stopped in a fork, and otherwise 0.
pid_t child_born_at(const siginfo_t& change) {
  const int event = change.si_code == CLD_TRAPPED ? change.si_status >> 8 : 0;
  unsigned long child = 0;
  if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK) {
    ptrace(PTRACE_GETEVENTMSG, change.si_pid, nullptr, &child);
  }
  return static_cast<pid_t>(child);
}

bool has_died(const siginfo_t& change) {
  return change.si_code == CLD_KILLED || change.si_code == CLD_DUMPED;
}

void note_birth_or_end(ChildWatch::Record& record, const siginfo_t& change) {
  const pid_t child = child_born_at(change);
  for (std::set<pid_t>* each : {&record.children, &record.new_children}) {
    if (has_died(change) || change.si_code == CLD_EXITED) each->erase(change.si_pid);
    if (child != 0) each->insert(child);
  }
}

void trace_children_of(pid_t parent, ChildWatch::Record& record, std::uint64_t generation) {
  std::set<pid_t> killed;  // A fault's signal that another process sends is no crash.
  // The parent hears of a death only once it is collected here, so it is recorded before that.
  for (siginfo_t change{}; waitid(P_ALL, 0, &change, WEXITED | WNOWAIT | own_tracees) == 0;) {
    const pid_t process = change.si_pid;
    if (const std::scoped_lock lock(record.mutex); record.generation == generation) {
      if (has_died(change) && process != parent && is_fault_or_abort(change.si_status) &&
          killed.erase(process) == 0 && record.crash == 0) {
        record.crash = change.si_status;
      }
      note_birth_or_end(record, change);
    }
    int status = 0;
    if (waitpid(process, &status, own_tracees) != process || !WIFSTOPPED(status)) continue;
    if (is_fault_or_abort(WSTOPSIG(status)) && was_sent_by_another(process)) killed.insert(process);
    resume(process, status, process == parent);
  }
}

}  // namespace

void ChildWatch::follow_fork_of(pid_t thread) try {
  if (record_.use_count() > max_tracers) return;
  std::unique_lock lock(record_->mutex);
  const std::uint64_t generation = record_->generation;
  lock.unlock();
  std::promise<void> attempt;
  const std::future<void> attempted = attempt.get_future();
  // Only the thread that has attached to a process may handle its stops.
  std::thread([thread, generation, record = record_, attempt = std::move(attempt)]() mutable {
    const long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    const bool attached = ptrace(PTRACE_SEIZE, thread, nullptr, options) == 0;
    attempt.set_value();
    if (attached) trace_children_of(thread, *record, generation);
  }).detach();
  attempted.wait();
} catch (const std::system_error&) {
  return;  // There is no thread to spare, so this child goes unwatched.
}

void ChildWatch::forget() {
  const std::scoped_lock lock(record_->mutex);
  ++record_->generation;
  record_->children.clear();
  record_->new_children.clear();
  record_->crash = 0;
}

int ChildWatch::take_crash() {
  std::unique_lock lock(record_->mutex);
  std::set<pid_t>& children = record_->new_children;
  std::ranges::copy_if(record_->children, std::inserter(children, children.end()), is_exiting);
  for (int naps = 0, asleep = 0;
       !children.empty() && record_->crash == 0 && naps < most_naps && asleep < naps_of_sleeper;
       ++naps) {
    asleep = std::ranges::all_of(children, is_asleep) ? asleep + 1 : 0;
    lock.unlock();
    std::this_thread::sleep_for(nap);
    lock.lock();
  }
  children.clear();
  return std::exchange(record_->crash, 0);
}

}  // namespace braid::executor_support
