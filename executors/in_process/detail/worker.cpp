#include <braid/executors/in_process/detail/worker.hpp>

#include <pthread.h>
#include <unistd.h>

#include <braid/executors/in_process/detail/entry_points.hpp>
#include <braid/executors/in_process/detail/hooks.hpp>

namespace braid::detail::harness {
namespace {

using Clock = std::chrono::steady_clock;

// What a harness returns to keep an input out of the corpus.
constexpr int rejected = -1;

// Null in a process that the harness has forked.
Channel* served = nullptr;

// Kept out of the channel, which the harness can damage.
std::atomic<Job*> unfinished_job = nullptr;
std::uint32_t hits_used = 0;

// Also called as the process dies, perhaps by several threads. Returns null if the job was over.
Job* hand_in() {
  Job* job = unfinished_job.exchange(nullptr);
  if (job == nullptr || served == nullptr) return nullptr;
  log_calls_to(nullptr);
  const Work comparisons = end_comparisons();
  const Drained drained = drain_all_counters(std::span(served->hits).subspan(hits_used));
  job->hits_end = hits_used + drained.hits;
  job->execution.work = comparisons + drained.total;
  return job;
}

// Unwinding would leave the harness's state half changed, so the process goes.
void cut_short() {
  if (Job* job = hand_in()) job->execution.outcome = Outcome::timeout;
  _exit(EXIT_FAILURE);
}

// The supervisor sees any death by itself. These only add the coverage.
void hand_in_at_death() {
  static std::array<char, 64 << 10> spare_stack;
  const stack_t stack{spare_stack.data(), 0, spare_stack.size()};
  sigaltstack(&stack, nullptr);

  struct sigaction action{};
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  action.sa_handler = [](int signal) {
    hand_in();
    raise(signal);
  };
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}) {
    struct sigaction present{};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
  std::atexit([] {
    if (hand_in() != nullptr) _exit(EXIT_FAILURE);
  });
  pthread_atfork(nullptr, nullptr, [] { served = nullptr; });
}

void run(Channel& channel, Job& job) {
  // A worker that was killed may have begun it.
  job.execution = {};
  job.hits_end = hits_used;
  const Clock::time_point start = channel.timed ? Clock::now() : Clock::time_point{};
  unfinished_job.store(&job, std::memory_order_release);
  if (channel.requests.calls > 0) log_calls_to(&channel);
  begin_comparisons(channel, cut_short);

  job.execution.code = test_one({channel.inputs() + job.input_offset, job.input_size});

  if (served == nullptr) _exit(EXIT_SUCCESS);
  hand_in();
  if (job.execution.code == rejected) {
    job.hits_end = hits_used;
    channel.calls.claimed = 0;
  }
  if (channel.timed) job.elapsed = Clock::now() - start;
  hits_used = job.hits_end;
}

}  // namespace

void work(Channel& channel) {
  served = &channel;
  hand_in_at_death();
  channel.ready = true;
  for (std::uint64_t runs = 0;; channel.baton.pass_to(Side::fuzzer)) {
    while (!channel.baton.await(Side::worker, nullptr)) continue;
    if (channel.closing) _exit(EXIT_SUCCESS);
    std::uint32_t next = channel.done;
    hits_used = channel.hits_begin(next);
    // What has been counted so far is start-up.
    if (runs == 0) drain_all_counters(std::span(channel.hits).subspan(hits_used));

    while (next < channel.submitted && counter_count() <= channel.hits.size() - hits_used) {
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
