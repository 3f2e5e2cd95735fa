#include <braid/emulator/kernel/processes/turns.hpp>

#include <sys/wait.h>

#include <csignal>

#include <braid/base/process/processes.hpp>

namespace braid::runtime {
namespace {

using namespace std::chrono_literals;
using Presence = HostProcess::Presence;

// A process that waits looks at the one that runs now and then, less often the more there are.
constexpr Duration look_period_per_process = 1ms;
constexpr Duration look_period_between_runs = 20ms;

}  // namespace

// The search goes round from this process, so that all get their turn.
const ProcessRecord* Turns::first_other(const auto& wanted) const {
  const std::span<const ProcessRecord> all = tree_.records();
  const Slot own = tree_.slot_of(tree_.own());
  for (std::size_t step = 1; step < all.size(); ++step) {
    const ProcessRecord& process = all[(own + step) % all.size()];
    if (wanted(process)) return &process;
  }
  return nullptr;
}

// Before a run counts as idle, every process gets one more look, since the host may have signalled
// it.
const ProcessRecord* Turns::next(bool defers) const {
  // The table has room for one vfork's changes.
  if (const ProcessRecord* parent = tree_.find(table_.stack_changes.parent)) return parent;
  const auto first_here = [&](const auto& wanted) {
    return first_other([&](const ProcessRecord& process) {
      const Presence presence = tree_.host_of(process).presence;
      return process.alive() && presence != Presence::away && presence != Presence::native &&
             (presence == Presence::back || wanted(process));
    });
  };
  const auto is_behind = [&](const ProcessRecord& process) {
    return process.progress_seen != table_.common.progress && !process.needs.defers;
  };
  const Duration now = clock_.elapsed();
  const ProcessRecord* found = first_here([&](const ProcessRecord& process) {
    const protocol::Needs& needs = process.needs;
    return needs.runnable || needs.wakes_at <= now || (needs.watches && is_behind(process));
  });
  if (found == nullptr) found = first_here(is_behind);
  if (found != nullptr || defers) return found;
  return first_here([](const ProcessRecord& process) { return process.needs.defers; });
}

bool Turns::pass(const protocol::Needs& needs) {
  for (ProcessRecord& process : tree_.records()) {
    const HostProcess& host = tree_.host_of(process);
    if (!process.alive() || host.presence != Presence::away || !is_gone(host.id)) continue;
    bury(process);
    return true;
  }
  tree_.own().needs = needs;
  tree_.own().progress_seen = table_.common.progress;
  const ProcessRecord* chosen = next(needs.defers);
  if (chosen != nullptr) pass_to(*chosen);
  return chosen != nullptr;
}

void Turns::pass_to(const ProcessRecord& process) {
  give(process);
  await();
}

void Turns::leave() {
  const ProcessRecord* chosen = next(false);
  if (chosen != nullptr) return give(*chosen);
  publish_clock();
  table_.turn = protocol::no_slot;  // The first to come back takes it.
}

void Turns::publish_clock() { clock_.publish(table_.common); }

void Turns::give(const ProcessRecord& process) {
  publish_clock();
  table_.turn = tree_.slot_of(process);
  protocol::Signal& bell = tree_.host_of(process).bell;
  ++bell;
  bell.wake();
}

void Turns::await() {
  sleep_until_turn();
  own_host().presence = Presence::here;
  clock_.follow(table_.common);
  was_absent_ = true;
}

void Turns::sleep_until_turn() {
  protocol::Signal& bell = own_host().bell;
  for (std::uint32_t rings = bell; !holds_turn(); rings = bell) {
    const Duration period =
        stopped() ? look_period_between_runs
                  : std::min<Duration>(look_period_per_process * tree_.records().size(), 999ms);
    const timespec timeout{0, period.count()};
    const int error = bell.wait(rings, &timeout);
    was_interrupted_ = was_interrupted_ || error == EINTR;
    if (error == ETIMEDOUT) look_at_holder();
  }
}

// Takes the turn from a process that is blocked on the host, or has been killed there.
void Turns::look_at_holder() {
  if (is_gone(table_.first_emulator)) _exit(0);
  const Slot own = tree_.slot_of(tree_.own());
  Slot holder = table_.turn;
  HostProcess& host = tree_.host_of(tree_.at(holder));
  if (holder == protocol::no_slot) {
    table_.turn.compare_exchange_strong(holder, own);
  } else if (is_gone(host.id)) {
    if (!table_.turn.compare_exchange_strong(holder, own)) return;
    if (stopped() || (holder == table_.common.leader && lifecycle_.in_run())) end_workers();
    if (tree_.at(holder).alive()) bury(tree_.at(holder));
  } else if (Presence calling = Presence::in_host_call;
             host.presence == calling && usage_of(host.id).blocked &&
             host.presence.compare_exchange_strong(calling, Presence::away)) {
    table_.turn = own;
    note_progress();
    clock_.follow(table_.common);
    clock_.run_freely();
    publish_clock();
    lifecycle_.become_irreversible("a call that blocks");
  }
}

void Turns::bury(ProcessRecord& process) {
  lifecycle_.become_irreversible("a process that was killed");
  tree_.end(process, SIGKILL);
  note_progress();
  was_absent_ = true;
}

std::optional<Duration> Turns::next_deadline() const {
  Duration next = Duration::max();
  for (const ProcessRecord& process : tree_.records()) {
    if (process.alive() && &process != &tree_.own()) next = std::min(next, process.needs.wakes_at);
  }
  return next != Duration::max() ? std::optional(next) : std::nullopt;
}

Result Turns::call_host(const std::function<Result()>& call) {
  if (!tree_.has_others()) return call();
  tree_.own().needs = {};
  publish_clock();
  std::atomic<Presence>& presence = own_host().presence;
  presence = Presence::in_host_call;
  const Result result = call();
  if (Presence calling = Presence::in_host_call;
      !presence.compare_exchange_strong(calling, Presence::here)) {
    presence = Presence::back;
    await();
  }
  return result;
}

siginfo_t Turns::stand_in_for(pid_t native) {
  const bool has_others = tree_.has_others();
  tree_.own().needs = {};
  own_host().id = native;
  own_host().presence = Presence::native;
  clock_.run_freely();
  note_progress();
  if (has_others) leave();
  siginfo_t end{};
  // It is not reaped, so that its id cannot become another process's.
  TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(native), &end, WEXITED | WNOWAIT));
  own_host().id = getpid();
  own_host().presence = Presence::back;
  if (has_others) await();
  return end;
}

// The turn goes round a ring. A process that has stopped the run first hands it to the leader.
void Turns::round(Phase phase, const std::function<void()>& step) {
  const ProcessRecord* following =
      first_other([](const ProcessRecord& process) { return process.in_snapshot; });
  if (tree_.leads()) {
    table_.phase = phase;
  } else {
    if (holds_turn() && table_.phase == Phase::stopping) give(tree_.leader());
    await();
  }
  step();
  if (following == nullptr) return;
  give(*following);
  if (tree_.leads()) await();
}

void Turns::resume() {
  if (!tree_.leads()) return await();
  table_.phase = Phase::running;
  if (table_.common.reader != table_.common.leader) pass_to(tree_.at(table_.common.reader));
}

// No other process may take the turn and go on, as if this one had been killed.
void Turns::end_workers() const {
  table_.phase = Phase::stopping;
  if (!tree_.leads()) tree_.signal_on_host(tree_.leader(), SIGKILL);
  _exit(0);
}

}  // namespace braid::runtime
