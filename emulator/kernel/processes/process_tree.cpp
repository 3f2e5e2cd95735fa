#include <braid/emulator/kernel/processes/process_tree.hpp>

#include <sys/wait.h>

#include <csignal>
#include <utility>

#include <braid/emulator/kernel/signals/guest_signal.hpp>
#include <braid/emulator/kernel/signals/host_signals.hpp>

namespace braid::runtime {
namespace {

using State = ProcessRecord::State;

constexpr pid_t init_pid = 1;

void clear(HostProcess& host) {
  host.presence = HostProcess::Presence::here;
  host.posted_count = 0;
}

}  // namespace

bool is_gone(pid_t on_host) { return kill(on_host, 0) != 0 && errno == ESRCH; }

PostedSignal news_of(const ProcessRecord& child, uid_t user) {
  const int status = child.status;
  const auto news = [&](int code, int detail) {
    return PostedSignal{SIGCHLD, code, child.id, static_cast<int>(user),
                        static_cast<std::uint64_t>(detail)};
  };
  if (WIFEXITED(status)) return news(CLD_EXITED, WEXITSTATUS(status));
  if (WIFSTOPPED(status)) return news(CLD_STOPPED, WSTOPSIG(status));
  return WIFCONTINUED(status) ? news(CLD_CONTINUED, SIGCONT) : news(CLD_KILLED, WTERMSIG(status));
}

void ProcessTree::plant() {
  table_.turn = own_ = 0;
  table_.phase = protocol::ProcessTable::Phase::running;
  table_.first_emulator = ::getpid();
  table_.stack_changes.parent = 0;
  table_.claim_count = table_.pair_count = 0;
  common() = {.slots_used = 1, .alive = 1, .last_id = Identity::guest_pid};
  own() = {State::alive, Identity::guest_pid, Identity::guest_parent_pid, Identity::guest_pid,
           Identity::guest_parent_pid};
  start_worker(false);
}

void ProcessTree::start_worker(bool /*restorable*/) {
  host_of(own()).id = ::getpid();
  clear(host_of(own()));
}

ProcessRecord* ProcessTree::find(pid_t id) const {
  for (ProcessRecord& process : records()) {
    if (process.id == id && process.state != State::none) return &process;
  }
  return nullptr;
}

ProcessRecord* ProcessTree::find_by_host(pid_t on_host) const {
  for (ProcessRecord& process : records()) {
    if (process.alive() && host_of(process).id == on_host) return &process;
  }
  return nullptr;
}

ProcessRecord* ProcessTree::add_child() const {
  Slot slot = common().slots_at_snapshot;
  // The first emulator outlives its guest, and still has its slot.
  while (slot < common().slots_used && (slot == 0 || at(slot).state != State::none)) ++slot;
  if (slot >= protocol::max_processes) return nullptr;
  common().slots_used = std::max(common().slots_used, slot + 1);
  ++common().alive;
  ProcessRecord& child = at(slot);
  child = {State::alive, new_id(), own().id, own().group, own().session};
  child.needs.runnable = true;
  clear(host_of(child));
  return &child;
}

void ProcessTree::take_back(ProcessRecord& child) const {
  child.state = State::none;
  --common().alive;
}

void ProcessTree::end(ProcessRecord& process, int status) const {
  process.state = State::zombie;
  --common().alive;
  find_parents_for_children(process);
  report(process, status);
}

void ProcessTree::stop(ProcessRecord& process, int signal) const {
  process.stopped = true;
  report(process, W_STOPCODE(signal));
}

void ProcessTree::forget_ended_children() const {
  for (ProcessRecord& child : records()) {
    if (child.state == State::zombie && child.parent == own().id) child.state = State::none;
  }
}

void ProcessTree::report(ProcessRecord& process, int status) const {
  process.status = status;
  process.has_news = true;
  ProcessRecord* parent = find(process.parent);
  if (parent == nullptr || !parent->alive()) {
    if (!process.alive()) process.state = State::none;
    return;
  }
  if (parent->vfork_child == process.id && !process.alive()) parent->vfork_child = 0;
  post(*parent, news_of(process, getuid()));
}

void ProcessTree::find_parents_for_children(const ProcessRecord& process) const {
  ProcessRecord* guardian = find(process.parent);
  for (Slot step = 0; guardian != nullptr && !guardian->adopts_orphans; ++step) {
    guardian = step < protocol::max_processes ? find(guardian->parent) : nullptr;
  }
  for (ProcessRecord& child : records()) {
    if (child.state == State::none || child.parent != process.id) continue;
    child.parent = guardian != nullptr ? guardian->id : init_pid;
    if (!child.alive()) {
      report(child, child.status);
    } else if (child.signal_when_orphaned != 0) {
      post(child, {child.signal_when_orphaned, SI_USER, process.id, 0, 0});
    }
  }
}

bool ProcessTree::post(ProcessRecord& process, const PostedSignal& signal) const {
  constexpr int continued = 0xffff;
  if (!process.alive()) return true;
  if (signal.number == SIGCONT && std::exchange(process.stopped, false)) {
    report(process, continued);
  }
  HostProcess& host = host_of(process);
  if (host.presence == HostProcess::Presence::native) {
    if (signal.number != SIGCHLD) signal_on_host(process, signal.number);
    return true;
  }
  if (host.presence == HostProcess::Presence::away) HostSignals::interrupt(host.id);
  process.needs.runnable = true;
  const std::span posted =
      std::span(host.posted).first(std::min<std::size_t>(host.posted_count, host.posted.size()));
  // An ordinary signal waits only once, so there is always room for it. A child's end matters more
  // than an earlier stop.
  if (signal.number < first_real_time_signal) {
    const auto same = std::ranges::find(posted, signal.number, &PostedSignal::number);
    if (same != posted.end() && signal.number == SIGCHLD && same->code >= CLD_STOPPED)
      *same = signal;
    if (same != posted.end()) return true;
  } else if (posted.size() >= host.posted.size() - first_real_time_signal) {
    return false;
  }
  host.posted[host.posted_count++ % host.posted.size()] = signal;
  return true;
}

std::vector<PostedSignal> ProcessTree::collect_signals() const {
  HostProcess& host = host_of(own());
  const std::size_t count =
      std::min<std::size_t>(std::exchange(host.posted_count, 0), host.posted.size());
  return {host.posted.data(), host.posted.data() + count};
}

void ProcessTree::signal_on_host(const ProcessRecord& process, int signal) const {
  const pid_t id = host_of(process).id;
  if (id > 0 && ::getsid(id) == table_.first_emulator) kill(id, signal);
}

void ProcessTree::choose_for_snapshot() const {
  common().leader = common().reader = own_;
  common().slots_at_snapshot = common().slots_used;
  for (ProcessRecord& process : records()) {
    process.in_snapshot = process.alive();
    if (process.needs.defers) process.needs = {.runnable = true};
  }
  for (const ProcessRecord* each = &own(); each != nullptr && each->alive();
       each = find(each->parent)) {
    common().leader = slot_of(*each);
  }
}

void ProcessTree::snapshot() {
  snapshot_has_others_ = has_others();
  saved_signals_ = collect_signals();
  common().skipped = {};
  common().skips = 0;
  saved_common_ = common();
  saved_records_.assign(records().begin(), records().end());
}

void ProcessTree::start_run(Run& /*run*/) {
  for (const PostedSignal& signal : saved_signals_) post(own(), signal);
}

void ProcessTree::put_back() const {
  common() = saved_common_;
  table_.stack_changes.parent = 0;
  std::ranges::copy(saved_records_, table_.records.begin());
  for (const ProcessRecord& process : saved_records_) {
    clear(table_.hosts[static_cast<std::size_t>(&process - saved_records_.data())]);
  }
}

// 0 means the caller. The real parent is Braid's, so the caller stands in for that too.
ProcessRecord* ProcessTree::named_by(pid_t id) const {
  return id == 0 || id == Identity::guest_parent_pid ? &own() : find(id);
}

Result ProcessTree::getpgid(const Syscall& call) {
  const ProcessRecord* process = named_by(call.int_arg(0));
  return process != nullptr ? process->group : call.pass_on();
}

Result ProcessTree::getsid(const Syscall& call) {
  const ProcessRecord* process = named_by(call.int_arg(0));
  return process != nullptr ? process->session : call.pass_on();
}

Result ProcessTree::setpgid(const Syscall& call) {
  if (call.int_arg(1) < 0) return -EINVAL;
  ProcessRecord* process = call.int_arg(0) == 0 ? &own() : find(call.int_arg(0));
  if (process == nullptr || (process != &own() && process->parent != own().id)) return -ESRCH;
  const pid_t group = call.int_arg(1) == 0 ? process->id : call.int_arg(1);
  const bool exists = std::ranges::any_of(records(), [&](const ProcessRecord& each) {
    return each.state != State::none && each.group == group && each.session == own().session;
  });
  if (process->session != own().session || process->session == process->id ||
      (group != process->id && !exists)) {
    return -EPERM;
  }
  process->group = group;
  return 0;
}

// The first process leads a group only so that the guest has one to itself. A script or a service
// manager would have started it in their own.
Result ProcessTree::setsid(const Syscall& /*call*/) {
  const pid_t led = own().id == Identity::guest_pid ? own().session : own().group;
  if (led == own().id) return -EPERM;
  return own().session = own().group = own().id;
}

}  // namespace braid::runtime
