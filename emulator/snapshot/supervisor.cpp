#include <braid/emulator/snapshot/supervisor.hpp>

#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <utility>

#include <braid/base/files.hpp>
#include <braid/base/folder_tree.hpp>
#include <braid/base/process/processes.hpp>
#include <braid/emulator/runtime.hpp>
#include <braid/emulator/snapshot/keepers.hpp>

namespace braid::runtime {
namespace {

using namespace std::chrono_literals;
using Order = HostProcess::Order;

// A worker that is computing notices its own deadline, and is restored. This is for blocked ones.
constexpr timespec watch_period{0, 20'000'000};
constexpr auto grace = 5ms;

constexpr unsigned max_idle_deaths = 8;
constexpr unsigned irreversible_runs_before_giving_up = 2;

std::uint64_t count_oom_kills() {
  constexpr std::string_view label = "oom_kill ";
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen("/proc/vmstat", "re"), std::fclose);
  std::array<char, 128> line{};
  while (file && std::fgets(line.data(), line.size(), file.get()) != nullptr) {
    if (std::string_view(line.data()).starts_with(label)) {
      return std::strtoull(&line[label.size()], nullptr, 10);
    }
  }
  return 0;
}

}  // namespace

Supervisor::Supervisor(Runtime& runtime)
    : channel_(runtime.channel),
      config_(runtime.config),
      jobs_(runtime.jobs),
      lifecycle_(runtime.lifecycle),
      tree_(runtime.tree),
      translations_(runtime.translations) {}

bool Supervisor::serve() {
  // The guest's handlers must not run here.
  sigset_t all;
  sigset_t guest_mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &guest_mask);
  HostSignals::hear_of_children(true);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (tree_.leads()) {
    lead();
  } else {
    serve_as_keeper(tree_, [this](bool after_worker) {
      if (after_worker) lifecycle_.clean_up();
      translations_.warm_up();
    });
  }
  HostSignals::hear_of_children(false);
  sigprocmask(SIG_SETMASK, &guest_mask, nullptr);
  return !config_.always_fork && !jobs_.fresh() &&
         irreversible_in_a_row_ < irreversible_runs_before_giving_up;
}

void Supervisor::lead() {
  protocol::ProcessTable& table = tree_.table();
  const pid_t first_emulator = table.first_emulator;
  if (getpid() == first_emulator) prctl(PR_SET_PDEATHSIG, SIGTERM);
  oom_kills_ = count_oom_kills();
  channel_.control.ready.store(1);
  channel_.control.ready.wake();

  for (;;) {
    // The keepers' workers wait for this process's turn to end.
    tree_.host_of(tree_.own()).id = getpid();
    table.turn = tree_.slot_of(tree_.own());
    table.phase = protocol::ProcessTable::Phase::restore;
    order_keepers(tree_, Order::fork_worker);
    translations_.warm_up();
    translations_.clear();
    worker_ = fork_worker(tree_);
    if (worker_ == 0) return;
    const Death death = watch(worker_);
    end_workers();
    settle(death);
    jobs_.skip_cancelled();
  }
}

void Supervisor::end_workers() {
  end_descendants(worker_);
  order_keepers(tree_, Order::end_worker);
  tree_.put_back();
  lifecycle_.clean_up();
}

Supervisor::Death Supervisor::watch(pid_t worker) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  const std::uint32_t first_job = jobs_.number();

  Death death;
  for (pid_t ended = 0; (ended = waitpid(-1, &death.status, WNOHANG)) != worker;) {
    if (ended > 0) continue;  // An orphan.
    const int signal = sigtimedwait(&awaited, nullptr, &watch_period);
    if (signal == SIGTERM || (signal < 0 && is_gone(tree_.table().first_emulator)))
      shut_down(worker);
    if (death.verdict) continue;
    death.verdict = look_at_job();
    if (!death.verdict) continue;
    channel_.job(death.verdict->job).crash_claims.pass(protocol::Milestone::cut_off);
    kill(worker, SIGKILL);
  }
  if (jobs_.number() != first_job) irreversible_in_a_row_ = idle_deaths_ = 0;
  return death;
}

std::optional<Supervisor::Verdict> Supervisor::look_at_job() {
  const std::uint32_t job = jobs_.number();
  if (jobs_.cancelled()) return Verdict{job, std::nullopt};
  const auto deadline = jobs_.deadline();
  if (deadline == protocol::Clock::time_point{}) return std::nullopt;
  // A child that finds the run beyond its limit can end only itself.
  if (jobs_.current().ending.load().outcome == Outcome::out_of_memory ||
      (std::exchange(job_last_seen_, job) == job && over_quota())) {
    return Verdict{job, Outcome::out_of_memory};
  }
  if (protocol::Clock::now() > deadline + grace) return Verdict{job, Outcome::timeout};
  return std::nullopt;
}

// For what the run's own meter cannot see in time: a program that runs natively, or one system call
// that fills gigabytes. This count includes the emulator's memory, so it allows much more.
bool Supervisor::over_quota() const {
  const bool contained = config_.containment.on;
  const Quota& quota = config_.containment.quota;
  const pid_t first_emulator = tree_.table().first_emulator;
  const bool has_children = !jobs_.current().irreversible.get().empty();
  std::vector<pid_t> processes;
  if (has_children) {
    processes = contained ? processes_in_session(first_emulator) : descendants_of(first_emulator);
    std::erase(processes, first_emulator);
  }
  std::uint64_t not_the_runs = quota.memory / 4;
  for (const ProcessRecord& process : tree_.records()) {
    if (!process.in_snapshot) continue;
    const HostProcess& host = tree_.host_of(process);
    std::erase(processes, host.keeper);
    if (!has_children) processes.push_back(host.id);
    not_the_runs += usage_of(host.keeper).resident;
  }
  const bool tasks = contained && Quota::exceeds_tasks(processes);
  if (!tasks && !quota.exceeds_memory(processes, not_the_runs)) return false;
  Ledger(channel_, config_).note(tasks ? Refusal::tasks : Refusal::memory);
  return true;
}

// The machine, or its control group, may have less memory than the limit allows.
bool Supervisor::killed_for_memory(int status) {
  if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL) return false;
  const std::uint64_t before = std::exchange(oom_kills_, count_oom_kills());
  return oom_kills_ != before;
}

void Supervisor::settle(const Death& death) {
  if (!jobs_.running()) {
    if (++idle_deaths_ > max_idle_deaths) throw std::runtime_error("workers die before their run");
    channel_.control.completed.wake();  // It may have died between finishing and saying so.
    return;
  }
  protocol::Job& job = jobs_.current();
  const std::optional<Verdict>& verdict = death.verdict;
  const bool cut_off = verdict && (verdict->job != jobs_.number() || !verdict->outcome);
  if (cut_off && !job.ending.load().known) return jobs_.discard();

  // These count only if the worker had not said how the run ended.
  if (verdict && verdict->outcome) {
    job.end(*verdict->outcome, 0, true);
  } else if (!verdict && killed_for_memory(death.status)) {
    job.end(Outcome::out_of_memory, 0);
  } else if (WIFSIGNALED(death.status)) {
    job.end(Outcome::crash, WTERMSIG(death.status));
  } else {
    job.end(Outcome::exit, WEXITSTATUS(death.status));
  }
  if (!jobs_.fresh()) {
    irreversible_in_a_row_ = job.irreversible.get().empty() ? 0 : irreversible_in_a_row_ + 1;
  }
  idle_deaths_ = 0;
  job.restored = false;
  jobs_.finish();
}

void Supervisor::shut_down(pid_t worker) {
  kill(worker, SIGKILL);
  end_workers();
  // The fuzzer holds this lock for as long as it lives, and so does any that has taken its place.
  const std::string scratch(config_.scratch.get());
  const UniqueFd lock(open(scratch.c_str(), O_RDONLY | O_DIRECTORY));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) == 0) remove_tree(scratch);
  _exit(0);
}

}  // namespace braid::runtime
