#include <braid/executors/in_process/detail/worker.hpp>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <braid/executors/in_process/detail/entry_points.hpp>
#include <braid/executors/in_process/detail/hooks.hpp>
#include <braid/executors/in_process/detail/sanitizers.hpp>

namespace braid::detail::harness {
namespace {

using Clock = std::chrono::steady_clock;

// What a harness returns to keep an input out of the corpus.
constexpr int rejected = -1;

// A check for leaks takes milliseconds. After so many, only a run on new edges gets one.
constexpr std::uint64_t unconditional_leak_checks = 100;

// These are kept out of the channel, which the harness can damage. A child inherits them.
Channel* served = nullptr;
std::atomic<Job*> unfinished_job = nullptr;
std::uint64_t runs = 0;
std::uint32_t hits_used = 0;
pid_t worker_pid = 0;
bool has_forked = false;
bool is_child = false;  // The harness has forked this process.
bool is_rerun = false;
bool has_unchecked_runs = false;  // One of them may have leaked.

// Of a worker and its children, only the first to call this may report the run.
bool claim_run() {
  std::uint64_t open = runs;
  return !has_forked || served->open_run.compare_exchange_strong(open, 0);
}

// Writes the run's coverage to its job. Several threads may call this as the process dies. Returns
// null if the job was already over.
Job* submit_coverage() {
  Job* job = unfinished_job.exchange(nullptr);
  if (job == nullptr) return nullptr;
  if (!claim_run()) {
    if (is_child) return nullptr;
    for (;;) pause();  // The child that has crashed is about to kill this process.
  }
  log_calls_to(nullptr);
  const Work comparisons = end_comparisons();
  const Drained drained = drain_all_counters(std::span(served->hits).subspan(hits_used));
  job->hits_end = hits_used + drained.hits;
  job->execution.work = comparisons + drained.total;
  return job;
}

// Reports how the run ended, just before the process does. The supervisor fills in the rest.
void report(Execution ending) {
  if (is_rerun) return;
  Job* job = submit_coverage();
  if (job == nullptr) return;
  served->dying = true;
  ending.work = job->execution.work;
  ending.in_child = is_child;
  job->execution = ending;
  if (is_child) kill(worker_pid, SIGKILL);
}

// Unwinding would leave the harness's state half changed, so the process exits.
template <Outcome Ending>
[[noreturn]] void give_up() {
  if (!is_child) report({Ending});
  _exit(EXIT_FAILURE);
}

void on_fatal_signal(int signal, siginfo_t* info, void* /*context*/) {
  // A signal from another process is the supervisor's, or is how a parent ends its child.
  const bool is_own = info->si_code > 0 || info->si_pid == getpid();
  if (is_own) {
    report({Outcome::crash, signal});
  } else if (!is_child) {
    report({});
  }
  raise(signal);
}

void on_exit_call(int status, void* /*unused*/) {
  if (is_child) return;
  report({});
  _exit(status);
}

// The supervisor notices any death. These handlers add the coverage, the kind of finding, and the
// deaths of children.
void report_endings() {
  static std::array<char, 64 << 10> spare_stack;
  const stack_t stack{spare_stack.data(), 0, spare_stack.size()};
  sigaltstack(&stack, nullptr);

  struct sigaction action{};
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND | SA_SIGINFO);
  action.sa_sigaction = on_fatal_signal;
  for (const int signal : fatal_signals) {
    struct sigaction present{};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
  on_exit(on_exit_call, nullptr);
  on_sanitizer_report(
      [] { report({.outcome = Outcome::crash, .code = SIGABRT, .kind = FindingKind::sanitizer}); });
  watch_allocations(give_up<Outcome::out_of_memory>);
  pthread_atfork([] { has_forked = true; }, nullptr, [] { is_child = true; });
}

ByteView input_of(Channel& channel, const Job& job) {
  return {channel.inputs() + job.input_offset, job.input_size};
}

// Exits without finishing the job, so that the next worker runs it.
[[noreturn]] void yield_to_new_worker(Channel& channel) {
  channel.run = 0;
  _exit(EXIT_SUCCESS);
}

// Call this after a run that has allocated more than it has freed.
void look_for_leak(Channel& channel, Job& job) {
  LeakHistory& history = channel.leaks;
  const auto hits = std::span(channel.hits).subspan(hits_used, job.hits_end - hits_used);
  const auto is_new = [&](EdgeHit hit) { return (hit.bucket & ~history.buckets[hit.edge]) != 0; };
  // An input that has leaked must do so whenever it is run again.
  const std::uint64_t input = content_hash(input_of(channel, job));
  std::uint64_t& culprit = history.culprits[input % history.culprits.size()];
  if (!job.wants_fresh_worker && culprit != input && history.checks >= unconditional_leak_checks &&
      std::ranges::none_of(hits, is_new)) {
    has_unchecked_runs = true;
    return;
  }
  // The check is no part of the run, so the supervisor must not time it.
  const std::uint64_t run = channel.run.exchange(0);
  const bool leaked = has_leaked();
  if (leaked && has_unchecked_runs) yield_to_new_worker(channel);
  channel.run = run;
  has_unchecked_runs = false;
  ++history.checks;
  for (const EdgeHit hit : hits) history.buckets[hit.edge] |= static_cast<std::uint8_t>(hit.bucket);
  if (!leaked) return;
  culprit = input;
  channel.dying = true;
  job.execution = {Outcome::crash, 0, job.execution.work, FindingKind::sanitizer};
  _exit(EXIT_FAILURE);
}

void begin(Channel& channel, Job& job) {
  job.hits_end = hits_used;
  channel.open_run.store(runs, std::memory_order_relaxed);
  unfinished_job.store(&job, std::memory_order_release);
  if (channel.requests.calls > 0) log_calls_to(&channel);
  begin_comparisons(channel, give_up<Outcome::timeout>);
  begin_allocations(channel.limits.memory);
}

// No handler sees `_exit` or SIGKILL. So the job runs in a process that shares this one's memory,
// where the counters outlive it. How it ended the first time is what counts.
[[noreturn]] void rerun_for_coverage(Channel& channel, Job& job) {
  is_rerun = true;
  begin(channel, job);
  // NOLINTNEXTLINE(bugprone-unsafe-functions, clang-analyzer-security.insecureAPI.vfork)
  if (vfork() == 0) {
    test_one(input_of(channel, job));  // NOLINT(clang-analyzer-unix.Vfork)
    _exit(EXIT_SUCCESS);
  }
  submit_coverage();
  _exit(EXIT_SUCCESS);
}

void run(Channel& channel, Job& job) {
  if (job.wants_rerun) rerun_for_coverage(channel, job);
  job.execution = {};  // A worker that was killed may have begun it.
  const Clock::time_point start = channel.timed ? Clock::now() : Clock::time_point{};
  begin(channel, job);

  const int result = test_one(input_of(channel, job));

  if (is_child) _exit(EXIT_SUCCESS);
  // Without the job, another thread is in the midst of reporting a crash.
  if (submit_coverage() == nullptr) {
    for (;;) pause();
  }
  job.execution.code = result;
  if (channel.timed) job.elapsed = Clock::now() - start;
  if (channel.check_leaks && has_unfreed_allocations()) look_for_leak(channel, job);
  if (result == rejected) {
    job.hits_end = hits_used;
    if (channel.requests.calls > 0) channel.calls.claimed = 0;
  }
  hits_used = job.hits_end;
}

}  // namespace

void work(Channel& channel) {
  served = &channel;
  worker_pid = getpid();
  report_endings();
  channel.ready = true;
  for (;; channel.baton.pass_to(Side::fuzzer)) {
    while (!channel.baton.await(Side::worker, nullptr)) continue;
    if (channel.closing) _exit(EXIT_SUCCESS);
    std::uint32_t next = channel.done;
    hits_used = channel.hits_begin(next);
    // What has been counted so far is start-up.
    if (runs == 0) drain_all_counters(std::span(channel.hits).subspan(hits_used));

    while (next < channel.submitted) {
      const bool wants_fresh_worker = channel.jobs[next].wants_fresh_worker;
      if (wants_fresh_worker && runs > 0) yield_to_new_worker(channel);
      if (!wants_fresh_worker && counter_count() > channel.hits.size() - hits_used) break;
      channel.run.store(++runs, std::memory_order_release);
      run(channel, channel.jobs[next]);
      channel.run.store(0, std::memory_order_release);
      channel.done.store(++next, std::memory_order_release);
      if (channel.always_fork) _exit(EXIT_SUCCESS);
    }
    channel.counters = counter_count();
  }
}

}  // namespace braid::detail::harness
