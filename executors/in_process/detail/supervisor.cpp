#include <braid/executors/in_process/detail/supervisor.hpp>

#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>

#include <fstream>

#include <fmt/core.h>

#include <braid/base/process/child_process.hpp>
#include <braid/executors/in_process/detail/code_map.hpp>
#include <braid/executors/in_process/detail/entry_points.hpp>
#include <braid/executors/in_process/detail/sanitizers.hpp>
#include <braid/executors/in_process/detail/worker.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::detail::harness {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds time_to_give_up = 500ms;
constexpr const char* cannot_start_worker = "cannot start a worker";

[[noreturn]] void fail(const char* what) {
  std::perror(what);
  _exit(EXIT_FAILURE);
}

// Returns nothing in the worker, which leads a group of its own. It is not under ChildProcess::run,
// because an exception of the harness's must abort where it is thrown, without unwinding.
std::optional<ChildProcess> fork_worker() try {
  std::optional<ChildProcess> worker = ChildProcess::fork({cannot_start_worker, SIGKILL});
  if (!worker) setpgid(0, 0);
  return worker;
} catch (const std::system_error&) {
  fail(cannot_start_worker);
}

// Ends a worker and all that it has started. Returns its wait status.
int end_worker(ChildProcess worker) {
  worker.signal(give_up_signal);
  if (!worker.wait_for(time_to_give_up)) worker.signal(SIGKILL);
  worker.signal_group(SIGKILL);
  worker.wait();
  return worker.status().value_or(0);
}

struct Violation {
  Excess excess = Excess::none;
  std::uint64_t run = 0;
};

Job& current_job(Channel& channel) { return channel.jobs[channel.done % Channel::max_jobs]; }

// Returns when the worker has died, or has to be killed.
Violation watch(Channel& channel, const ChildProcess& worker) {
  std::optional<Watchdog> watchdog;
  for (std::uint64_t watched_run = 0; !worker.wait_for(Watchdog::period) && !channel.closing;) {
    const std::uint64_t run = channel.run;
    if (run == 0) continue;
    if (run != std::exchange(watched_run, run)) watchdog.emplace(getpid(), channel.limits);
    const Excess excess = watchdog->look_at(worker.pid());
    // An ending that the worker has reported stands, even if it is slow to die.
    const bool has_reported = current_job(channel).execution.failed();
    if (excess != Excess::none) return {has_reported ? Excess::none : excess, run};
    if (watchdog->work() > 0 && channel.run == run) current_job(channel).waited = watchdog->work();
  }
  return {};
}

// Adds what only the supervisor sees to what the worker has said of its end.
void complete(Execution& execution, Excess excess, int status) {
  if (excess != Excess::none) {
    execution.outcome = excess == Excess::time ? Outcome::timeout : Outcome::out_of_memory;
  } else if (execution.outcome == Outcome::exit) {
    execution.outcome = Outcome::crash;
    execution.code = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (WIFEXITED(status)) execution.kind = FindingKind::exit_status;
    if (WIFEXITED(status)) execution.status = static_cast<std::uint8_t>(WEXITSTATUS(status));
  }
}

// Finishes the job of a dead worker. If the job is not to blame, it is left for the next worker.
void settle(Channel& channel, Violation violation, int status) {
  const std::uint64_t run = channel.run.exchange(0);
  const bool too_late = violation.run != 0 && violation.run != run;
  const bool may_have_leaked = violation.excess == Excess::memory && run > 1;
  if (run == 0 || too_late || may_have_leaked) return;

  Job& job = current_job(channel);
  complete(job.execution, violation.excess, status);
  if (job.hits_end == channel.hits_begin(channel.done % Channel::max_jobs) &&
      job.hits_end < max_counters) {
    const bool is_crash = job.execution.outcome == Outcome::crash;
    if (is_crash && !job.wants_fresh_worker && !std::exchange(job.wants_rerun, true)) {
      channel.dying = true;
      return;
    }
    const bool has_exited = job.execution.kind == FindingKind::exit_status;
    channel.hits[job.hits_end++] = {has_exited ? unseen_exit : unseen_death, 1};
  }
  ++channel.done;
  channel.baton.pass_to(Side::fuzzer);
}

// LeakSanitizer needs ptrace, which a container may forbid. Nor may a constructor's leak be blamed
// on an input.
bool can_check_leaks() try {
  const ChildProcess checker = ChildProcess::run({}, [] { return has_leaked() ? 1 : 0; });
  checker.wait();
  return checker.status() == 0;
} catch (const std::system_error&) {
  return false;
}

bool has_threads() {
  std::error_code ignored;
  return std::distance(std::filesystem::directory_iterator("/proc/self/task", ignored), {}) > 1;
}

[[noreturn]] void supervise(Channel& channel, const Environment& worker_environment) {
  // A fork would leave the harness's threads behind, so then each worker starts from the beginning.
  const bool must_execute = has_threads();
  const StringArray arguments(own_arguments());
  const StringArray environment(worker_environment.variables);
  std::signal(SIGCHLD, SIG_DFL);  // The harness may have changed it.
  do {
    std::optional<ChildProcess> worker = fork_worker();
    if (!worker) {
      if (!must_execute) work(channel);
      execve("/proc/self/exe", arguments.get(), environment.get());
      fail(cannot_start_worker);
    }
    const Violation violation = watch(channel, *worker);
    settle(channel, violation, end_worker(std::move(*worker)));
  } while (channel.ready.exchange(false) && !channel.closing);
  _exit(EXIT_FAILURE);
}

}  // namespace

std::vector<std::string> own_arguments() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

void serve_if_asked() {
  const bool is_worker = std::getenv(worker_variable) != nullptr;
  const char* variable = is_worker ? worker_variable : supervisor_variable;
  if (std::getenv(variable) == nullptr) return;
  const int segment = std::atoi(std::getenv(variable));
  unsetenv(variable);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "braid-harness");
  void* address = shmat(segment, nullptr, 0);
  if (reinterpret_cast<std::intptr_t>(address) == -1) fail("cannot attach the fuzzer's memory");
  Channel& channel = *static_cast<Channel*>(address);

  std::signal(SIGCHLD, SIG_DFL);
  if (!is_worker && channel.check_leaks) channel.check_leaks = can_check_leaks();
  Environment worker_environment = Environment::inherited();
  worker_environment.put(fmt::format("{}={}", worker_variable, segment));
  const std::vector<std::string> words = own_arguments();
  const StringArray arguments(words);
  excusing_leaks(
      [&] { initialise(static_cast<int>(words.size()), const_cast<char**>(arguments.get())); });
  map_code();
  is_worker ? work(channel) : supervise(channel, worker_environment);
}

}  // namespace braid::detail::harness
