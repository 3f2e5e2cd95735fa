#include <braid/emulator/kernel/threads/scheduler.hpp>

#include <braid/emulator/kernel/threads/deadlock.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

using namespace std::chrono_literals;

// A longer turn makes a thread that spins cost more. A shorter one makes the order of events, and
// so the coverage, depend more on small changes to the input.
constexpr Work work_per_turn = work_per_millisecond / 2;

// A thread that says it is spinning is waiting for another, which cannot run until it stops.
constexpr unsigned spins_per_turn = 32;

constexpr Duration period_of_looking = 200us;

// A program that is known to end by going idle is not kept alive by its periodic timers. The
// bound leaves room for a program that pauses between records, or beside a fast ticker.
constexpr unsigned most_skips_when_idle_is_exit = 1500;

std::shared_ptr<const std::uint8_t[]> save_context() {
  auto context = std::make_shared_for_overwrite<std::uint64_t[]>(bridge_context_size / 8 + 1);
  bridge_save_context(context.get());
  return {context, reinterpret_cast<const std::uint8_t*>(context.get())};
}

}  // namespace

void Scheduler::start_process(pid_t id) {
  Thread only{
      .id = id, .blocked_beyond_host = current().blocked_beyond_host, .name = current().name};
  state_ = {.threads = {only}, .last_id = std::max(state_.last_id, Identity::guest_pid)};
}

void Scheduler::snapshot() {
  wake_by_descriptors();
  state_.skipped = {};
  state_.skips = 0;
  at_snapshot_ = state_;
}

Thread* Scheduler::find(pid_t id) {
  const auto found = std::ranges::find(state_.threads, id, &Thread::id);
  return found != state_.threads.end() && !found->exited ? &*found : nullptr;
}

std::size_t Scheduler::live_threads() const {
  return static_cast<std::size_t>(std::ranges::count(state_.threads, false, &Thread::exited));
}

SignalSet Scheduler::refused_by(const Thread& thread) {
  const SignalSet blocked = &thread == &current() ? runtime_.signals.blocked() : thread.blocked;
  return thread.wait ? thread.wait->mask.value_or(blocked) & ~thread.wait->awaited : blocked;
}

Thread& Scheduler::add_thread() {
  return state_.threads.emplace_back(Thread{.id = ++state_.last_id,
                                            .context = save_context(),
                                            .blocked = runtime_.signals.blocked(),
                                            .blocked_beyond_host = current().blocked_beyond_host,
                                            .name = current().name});
}

bool Scheduler::let_others_settle() {
  constexpr unsigned most_turns = 8;
  wake_by_descriptors();
  const auto can_run = [](const Thread& thread) { return !thread.parked && !thread.exited; };
  if (std::ranges::count_if(state_.threads, can_run) < 2 || ++state_.settling_turns > most_turns)
    return false;
  end_turn();
  return true;
}

Wait& Scheduler::wait(std::optional<Duration> timeout) {
  std::optional<Wait>& wait = current().wait;
  if (wait) return *wait;
  wait.emplace();
  if (timeout) wait->deadline = runtime_.process.clock.elapsed() + *timeout;
  return *wait;
}

Duration Scheduler::time_left() {
  return std::max(current().wait->deadline.value_or(Duration()) - runtime_.process.clock.elapsed(),
                  {});
}

Answer Scheduler::block() {
  if (const Answer interrupted = runtime_.signals.interruption()) return interrupted;
  Thread& thread = current();
  const Duration now = runtime_.process.clock.elapsed();
  if (thread.wait->deadline && *thread.wait->deadline <= now) return std::nullopt;
  thread.wakes_at = thread.wait->deadline;
  if (thread.wait->looks_again) thread.wakes_at = earlier(thread.wakes_at, now + period_of_looking);
  thread.parked = true;
  return bridge_restart;
}

bool Scheduler::host_may_block() const {
  return runtime_.process.clock.runs_freely() && state_.threads.size() == 1 &&
         !runtime_.timers.next_deadline();
}

void Scheduler::count_work(Work work) {
  runtime_.process.clock.count_work(work);
  state_.work_of_turn += work;
  if ((state_.threads.size() > 1 && state_.work_of_turn >= work_per_turn) ||
      runtime_.timers.any_due()) {
    end_turn();
    bridge_request_safe_point();
  }
}

// A thread that has been woken makes its call again before it gets any signal.
void Scheduler::at_safe_point() {
  if (state_.threads.size() > 1 && bridge_is_spinning() && ++state_.spins % spins_per_turn == 0)
    end_turn();
  while (!runtime_.monitor.run_over()) {
    const bool runs = !current().parked && !current().exited;
    if (runs && !current().wait) runtime_.signals.deliver();
    if ((runs && !state_.turn_over) || runtime_.monitor.run_over()) return;
    if (!choose_next()) idle();
  }
}

bool Scheduler::choose_next() {
  wake_by_time();
  wake_by_descriptors();
  const std::size_t count = state_.threads.size();
  for (std::size_t step = 1; step <= count; ++step) {
    const std::size_t index = (state_.current + step) % count;
    if (state_.threads[index].parked || state_.threads[index].exited) continue;
    switch_to(index);
    state_.work_of_turn = 0;
    state_.turn_over = false;
    return true;
  }
  return false;
}

void Scheduler::switch_to(std::size_t index) {
  if (index == state_.current) return;
  const pid_t from = current().id;
  if (current().exited) {
    state_.threads.erase(state_.threads.begin() + static_cast<std::ptrdiff_t>(state_.current));
    if (index > state_.current) --index;
  } else {
    current().context = save_context();
    current().blocked = runtime_.signals.blocked();
  }
  state_.current = index;
  runtime_.lifecycle.switch_thread(from, current().id);
  bridge_load_context(current().context.get());
}

void Scheduler::wake_by_time() {
  runtime_.timers.fire_due();
  const Duration now = runtime_.process.clock.elapsed();
  for (Thread& thread : state_.threads) {
    if (thread.wakes_at && *thread.wakes_at <= now) thread.parked = false;
  }
}

std::vector<pollfd> Scheduler::awaited_descriptors() const {
  std::vector<pollfd> all;
  for (const Thread& thread : state_.threads) {
    if (thread.parked)
      all.insert(all.end(), thread.wait->descriptors.begin(), thread.wait->descriptors.end());
  }
  return all;
}

// While the descriptors are virtual, nothing has happened to them since the snapshot.
void Scheduler::wake_by_descriptors() {
  std::vector<pollfd> all = awaited_descriptors();
  if (all.empty()) return;
  if (runtime_.process.clock.runs_freely()) runtime_.files.make_real();
  if (!runtime_.files.are_real() || poll(all.data(), all.size(), 0) <= 0) return;
  std::span<const pollfd> rest = all;
  for (Thread& thread : state_.threads) {
    if (!thread.parked) continue;
    const std::span own = rest.first(thread.wait->descriptors.size());
    rest = rest.subspan(own.size());
    thread.parked = std::ranges::all_of(own, [](pollfd each) { return each.revents == 0; });
  }
}

void Scheduler::idle() {
  std::optional<Duration> next = runtime_.timers.next_deadline();
  for (const Thread& thread : state_.threads) {
    if (thread.parked) next = earlier(next, thread.wakes_at);
  }
  Clock& clock = runtime_.process.clock;
  const bool in_run = runtime_.lifecycle.in_run();
  if (clock.runs_freely() || (!in_run && !next)) return wait_on_host(next);

  // A deadline beyond the limit is one that a native run would not have lived to see, such as a
  // watchdog's.
  const bool idle_is_exit = runtime_.channel.control.idle_is_exit;
  const Duration limit = runtime_.jobs.current().idle_limit;
  const Duration length = next ? std::max(*next - clock.elapsed(), {}) : limit;
  if (in_run && (state_.skipped + length >= limit ||
                 (idle_is_exit && ++state_.skips > most_skips_when_idle_is_exit))) {
    return end_idle_run();
  }
  state_.skipped += length;
  clock.skip(length);
}

void Scheduler::wait_on_host(std::optional<Duration> deadline) {
  runtime_.lifecycle.expect_blocking();
  runtime_.host_signals.make_real();
  SignalSet blocked = ~SignalSet{0};
  for (const Thread& thread : state_.threads) {
    if (!thread.exited) blocked &= refused_by(thread) | (thread.wait ? thread.wait->awaited : 0);
  }
  const Duration left =
      std::max(deadline.value_or(Duration()) - runtime_.process.clock.elapsed(), {});
  const timespec timeout{left / 1s, (left % 1s).count()};
  std::vector<pollfd> all = awaited_descriptors();
  bridge_wait_on_host(all.data(), all.size(), deadline ? &timeout : nullptr, blocked);
}

// The stack that describes the hang is that of a thread in the deadlock, or else of the first.
void Scheduler::end_idle_run() {
  const Thread* stuck = find_deadlock(state_.threads);
  const Stall stall = stuck != nullptr ? Stall::deadlock : Stall::idle;
  if (stuck == nullptr) stuck = &*std::ranges::find(state_.threads, false, &Thread::exited);
  switch_to(static_cast<std::size_t>(stuck - state_.threads.data()));
  runtime_.monitor.end_stalled(stall);
}

}  // namespace braid::runtime
