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

// Enough for a helper to load its libraries and to wait for its input.
constexpr Duration longest_settling = 200ms;

bool can_run(const Thread& thread) { return !thread.parked && !thread.exited; }

std::shared_ptr<const std::uint8_t[]> save_context() {
  auto context = std::make_shared_for_overwrite<std::uint64_t[]>(bridge_context_size / 8 + 1);
  bridge_save_context(context.get());
  return {context, reinterpret_cast<const std::uint8_t*>(context.get())};
}

}  // namespace

void Scheduler::start_process(pid_t id) {
  Thread only{
      .id = id, .blocked_beyond_host = current().blocked_beyond_host, .name = current().name};
  state_ = {.threads = {only}};
}

void Scheduler::end_process() {
  state_ = {.threads = {Thread{.id = current().id, .exited = true}}};
}

bool Scheduler::may_run() const {
  const ProcessRecord& own = runtime_.tree.own();
  return own.alive() && !own.stopped && own.vfork_child == 0;
}

bool Scheduler::has_other_processes() const { return runtime_.tree.has_others(); }

void Scheduler::snapshot() {
  wake_by_descriptors();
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

Thread& Scheduler::add_thread(Address stack, const std::uint64_t* tls) {
  const auto parent = save_context();
  bridge_become_child(stack, tls);
  Thread child{.id = runtime_.tree.new_id(),
               .context = save_context(),
               .blocked = runtime_.signals.blocked(),
               .blocked_beyond_host = current().blocked_beyond_host,
               .name = current().name};
  bridge_load_context(parent.get());
  return state_.threads.emplace_back(std::move(child));
}

// Another process may take the snapshot meanwhile.
bool Scheduler::let_others_settle() {
  constexpr unsigned most_turns = 8;
  wake_by_descriptors();
  if (std::ranges::count_if(state_.threads, can_run) > 1 && ++state_.settling_turns <= most_turns) {
    end_turn();
    return true;
  }
  Turns& turns = runtime_.turns;
  const Duration end = runtime_.process.clock.elapsed() + longest_settling;
  while (has_other_processes() && !turns.stopped() && runtime_.process.clock.elapsed() < end &&
         turns.pass({.defers = true, .wakes_at = end})) {
  }
  return turns.stopped();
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
  return runtime_.process.clock.runs_freely() && !takes_turns() && !runtime_.timers.next_deadline();
}

void Scheduler::count_work(Work work) {
  runtime_.process.clock.count_work(work);
  state_.work_of_turn += work;
  if ((state_.work_of_turn >= work_per_turn && takes_turns()) || runtime_.timers.any_due()) {
    end_turn();
    bridge_request_safe_point();
  }
}

// A thread that has been woken makes its call again before it gets any signal.
void Scheduler::at_safe_point() {
  Turns& turns = runtime_.turns;
  if (takes_turns() && bridge_is_spinning() && ++state_.spins % spins_per_turn == 0) end_turn();
  while (!turns.stopped()) {
    if (turns.take_absence()) catch_up();
    if (can_run(current()) && !current().wait) runtime_.signals.deliver();
    if (turns.stopped()) return;
    if (can_run(current()) && may_run() && !state_.turn_over) {
      if (!current().wait) turns.note_progress();
      return;
    }
    if (!choose_next()) idle();
  }
}

void Scheduler::catch_up() {
  // A native program may have changed files.
  const bool in_run = runtime_.lifecycle.in_run();
  if (!in_run || !runtime_.jobs.current().irreversible.get().empty()) runtime_.paths.forget();
  runtime_.processes.catch_up();
  if (runtime_.turns.take_interruption()) bridge_check_signals();
  for (Thread& thread : state_.threads) {
    if (thread.wait && thread.wait->awaits_process) thread.parked = false;
  }
  if (runtime_.tree.common().stalled && find_deadlock(state_.threads) != nullptr) end_idle_run();
}

Result Scheduler::resume_call() {
  runtime_.processes.catch_up();
  bridge_take_host_signals();
  if (!may_run() || runtime_.turns.stopped()) return bridge_restart;
  wait().restarts = true;
  return runtime_.signals.interruption().value_or(bridge_restart);
}

// Returns false if nothing in the whole run can go on.
bool Scheduler::choose_next() {
  if (choose_thread(state_.current + 1)) return true;
  if (!has_other_processes() || !runtime_.turns.pass(needs())) return choose_thread(0);
  if (runtime_.turns.stopped()) return true;
  if (runtime_.turns.take_absence()) catch_up();
  if (!runtime_.turns.stopped()) std::ignore = choose_thread(0);
  return true;
}

bool Scheduler::choose_thread(std::size_t first) {
  if (!may_run()) return false;
  wake_by_time();
  wake_by_descriptors();
  for (std::size_t index = first; index < state_.threads.size() && may_run(); ++index) {
    if (!can_run(state_.threads[index])) continue;
    switch_to(index);
    state_.work_of_turn = 0;
    state_.turn_over = false;
    return true;
  }
  return false;
}

protocol::Needs Scheduler::needs() const {
  if (!may_run()) return {};
  const auto watches = [](const Thread& thread) {
    return thread.parked && (!thread.wait->descriptors.empty() ||
                             (thread.wait->awaits_process && thread.wait->futex != 0));
  };
  return {.runnable = std::ranges::any_of(state_.threads, can_run),
          .watches = std::ranges::any_of(state_.threads, watches),
          .wakes_at = own_deadline().value_or(Duration::max())};
}

std::optional<Duration> Scheduler::own_deadline() const {
  if (!may_run()) return std::nullopt;
  std::optional<Duration> next = runtime_.timers.next_deadline();
  for (const Thread& thread : state_.threads) {
    if (thread.parked) next = earlier(next, thread.wakes_at);
  }
  return next;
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

// Most runs do nothing to what the threads of the snapshot are waiting for.
void Scheduler::wake_by_descriptors() {
  Files& files = runtime_.files;
  if (!files.are_real() && !files.objects().were_used() && !runtime_.process.clock.runs_freely())
    return;
  std::vector<pollfd> all = awaited_descriptors();
  if (all.empty() || !files.poll(all)) return;
  std::span<const pollfd> rest = all;
  for (Thread& thread : state_.threads) {
    if (!thread.parked) continue;
    const std::span own = rest.first(thread.wait->descriptors.size());
    rest = rest.subspan(own.size());
    thread.parked = std::ranges::all_of(own, [](pollfd each) { return each.revents == 0; });
  }
  // A long write may go on, and block again, with no call coming to an end.
  runtime_.turns.note_progress();
}

void Scheduler::idle() {
  const std::optional<Duration> next = earlier(own_deadline(), runtime_.turns.next_deadline());
  Clock& clock = runtime_.process.clock;
  protocol::ProcessTable::Common& run = runtime_.tree.common();
  const bool in_run = runtime_.lifecycle.in_run();
  if (run.main_has_ended && clock.runs_freely()) return end_idle_run();
  const PeerMove move = runtime_.sockets.at_idle(
      next ? std::optional(std::max(*next - clock.elapsed(), {})) : std::nullopt);
  if (move == PeerMove::made) {
    run.skipped = {};  // As in a native run, the time limit is for each message.
    return runtime_.turns.note_progress();
  }
  if (move == PeerMove::ended) return end_idle_run();
  if (clock.runs_freely() || (!in_run && !next)) {
    // This process cannot wait for the others' descriptors, so they all look now and then.
    wait_on_host(has_other_processes() ? earlier(next, clock.elapsed() + 5 * period_of_looking)
                                       : next);
    return runtime_.turns.note_progress();
  }

  // A deadline beyond the limit is one that a native run would not have lived to see, such as a
  // watchdog's.
  const bool idle_is_exit = runtime_.channel.control.idle_is_exit || run.main_has_ended;
  const Duration limit = runtime_.jobs.current().idle_limit;
  const Duration length = next ? std::max(*next - clock.elapsed(), {}) : limit;
  if (move == PeerMove::waits) return clock.skip(length);
  if (in_run && (run.skipped + length >= limit ||
                 (++run.skips > most_skips_when_idle_is_exit && idle_is_exit))) {
    return end_idle_run();
  }
  run.skipped += length;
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
  std::vector<pollfd> all = may_run() ? awaited_descriptors() : std::vector<pollfd>();
  bridge_wait_on_host(all.data(), all.size(), deadline ? &timeout : nullptr, blocked);
}

// The stack that describes the hang is that of a thread in a deadlock, or else of the main
// process's first. Each process gets one more turn to look for a deadlock of its own.
void Scheduler::end_idle_run() {
  const Thread* stuck = find_deadlock(state_.threads);
  const Stall stall = stuck != nullptr ? Stall::deadlock : Stall::idle;
  ProcessTree& tree = runtime_.tree;
  if (stuck == nullptr && has_other_processes() && !tree.common().main_has_ended) {
    if (!std::exchange(tree.common().stalled, true)) return runtime_.turns.note_progress();
    if (!tree.leads() && tree.leader().alive()) return runtime_.turns.pass_to(tree.leader());
  }
  const auto first = std::ranges::find(state_.threads, false, &Thread::exited);
  if (stuck == nullptr) stuck = first != state_.threads.end() ? &*first : &current();
  switch_to(static_cast<std::size_t>(stuck - state_.threads.data()));
  runtime_.monitor.end_stalled(stall);
}

}  // namespace braid::runtime
