#include <braid/emulator/runtime.hpp>

#include <braid/emulator/bridge/domains.h>
#include <braid/emulator/bridge/programs.h>
#include <braid/emulator/instrument/edges.hpp>
#include <braid/emulator/kernel/execute.hpp>
#include <braid/emulator/snapshot/keepers.hpp>
#include <braid/emulator/snapshot/supervisor.hpp>

namespace braid::runtime {

Runtime::Runtime(protocol::Channel& shared, int shared_id, std::string_view heritage)
    : channel(shared),
      channel_id(shared_id),
      config(shared.config),
      first_emulator_(heritage.empty()) {
  if (first_emulator_) {
    tree.plant();
  } else {
    process = from_hex<ProcessState>(heritage);
    paths.follow_jail();
  }
  if (config.check_heap) {
    heap = std::make_unique<heap::Checker>(channel, config, modules, tracer);
  }
  // The tracer must have started before the arguments take their share of the input, and the files
  // get the rest. A restore goes the other way: memory has to know whether files have changed, and
  // the heap's records are in memory.
  for (Subsystem* each : std::initializer_list<Subsystem*>{
           &tree,      &monitor,      &processes,     &scheduler, &signals,     &thread_clocks,
           &timers,    &cpu,          &tracer,        &arguments, &comparisons, &probes,
           heap.get(), &memory,       &shared_memory, &paths,     &sockets,     &files,
           &guard,     &host_signals, &translations,  &domains}) {
    if (each != nullptr) lifecycle.add(*each);
  }
}

void Runtime::choose_translator() {
  const auto& counters = channel.edge_table.counters;
  const bool follows_calls = domains.wants(EmulatedDomain::context);
  const bool follows_edges = follows_calls || domains.wants(EmulatedDomain::ngram);
  bridge_report_flow(follows_edges, follows_calls);
  const bool is_fast = config.fast_translation && !config.check_heap && !follows_edges &&
                       bridge_start_fast_translation(counters.data(), counters.size());
  if (first_emulator_) channel.control.translates_fast = is_fast;
}

void Runtime::start_program() {
  sockets.start_program(first_emulator_);
  files.start_program(std::exchange(first_emulator_, false));
  processes.start_program();
  if (process.role != Role::start_up) {
    lifecycle.join_run();
  } else if (arguments.any()) {
    entry_point_ = bridge_entry_point();
    if (bridge_program_counter() != entry_point_) return;
    request_snapshot();
    at_safe_point();
  }
}

// Having QEMU deal with signals leads here again.
void Runtime::at_safe_point() {
  if (std::exchange(at_safe_point_, true)) return;
  monitor.at_safe_point();
  for (scheduler.at_safe_point(); turns.stopped(); scheduler.at_safe_point()) {
    lifecycle.in_run() ? start_next_run() : take_snapshot();
  }
  arguments.at_safe_point();
  at_safe_point_ = false;
}

// Every process has to close its pipes before any makes them again.
void Runtime::start_next_run() {
  turns.round(Turns::Phase::restore, [this] {
    monitor.expect_restore();
    lifecycle.restore();
  });
  if (tree.leads()) {
    jobs.finish();
    jobs.await_next();
    if (jobs.fresh()) _exit(0);  // It is for the next worker.
  }
  turns.round(Turns::Phase::start, [this] { lifecycle.start_run(); });
  turns.resume();
}

// The snapshot comes before anything that a run must see afresh, or that a worker could not
// inherit. A server makes such things long before its client comes.
bool Runtime::is_snapshot_point(const Syscall& call) {
  if (sockets.take_input()) return uses_input(call);
  const SocketPairs pairs(tree.table());
  return call.entry.unshareable || pairs.is_full() ||
         (call.entry.alters_socket && pairs.with(call.int_arg(0)) != nullptr) ||
         files.input().touched_by(call) || files.changes_for_good(call);
}

bool Runtime::uses_input(const Syscall& call) {
  return sockets.take_input() ? sockets.is_input_used_by(call) : files.input().touched_by(call);
}

Result Runtime::snapshot_before(const Syscall& call) {
  if (scheduler.let_others_settle()) return bridge_restart;
  channel.control.snapshot_call.set(call.name());
  channel.control.snapshot_is_early = !uses_input(call);
  channel.control.sockets.needs_probe = sockets.is_undecided() && !files.input().read_by(call);
  request_snapshot();
  return bridge_restart;
}

void Runtime::request_snapshot() {
  entry_point_ = 0;
  for (const ProcessRecord& each : tree.records()) {
    if (each.alive() && tree.host_of(each).presence != HostProcess::Presence::here)
      ask_for_early_snapshot();
  }
  tree.choose_for_snapshot();
  turns.stop();
}

void Runtime::ask_for_early_snapshot() {
  channel.control.wants_early_snapshot = true;
  channel.control.ready.wake();
  _exit(0);
}

// It returns only in a worker.
void Runtime::take_snapshot() {
  turns.round(Turns::Phase::snapshot, [this] {
    lifecycle.snapshot();
    leave_children_behind(tree);
  });
  collect_hits(channel.edge_table, {});  // Start-up is the same for every input.

  const bool restorable = Supervisor(*this).serve();

  if (tree.leads()) {
    jobs.await_next();
    tree.table().restorable = restorable && !jobs.fresh();
  }
  turns.round(Turns::Phase::start, [this] {
    lifecycle.start_worker(tree.table().restorable);
    lifecycle.start_run();
  });
  turns.resume();
}

Result Runtime::syscall(Syscall call) {
  if (turns.stopped()) return bridge_restart;
  return probes.watch_system_calls() ? probe_and_handle(call) : handle(call);
}

// A call that parks its thread, or that meets the snapshot, comes here again.
Result Runtime::probe_and_handle(Syscall call) {
  using Ending = ProbeActions::Ending;
  ProbeEnding ending = scheduler.current().wait ? ProbeEnding{} : probes.before(call);
  auto result = static_cast<Result>(ending.result);
  if (ending.how == Ending::none) result = handle(call);
  const bool has_returned =
      result != bridge_restart && result != bridge_no_result && !turns.stopped();
  if (has_returned && ending.how != Ending::exit) ending = probes.after(call, result);
  return ending.how == Ending::exit ? monitor.end_early(static_cast<int>(ending.result)) : result;
}

Result Runtime::handle(Syscall call) {
  // From here on, the call has the host's process ids and paths.
  Syscall::forget_substitutes();
  host_ids.reveal(call);
  if (const Answer failure = paths.rooted() ? paths.resolve(call) : Answer()) return *failure;
  if (const Answer failure = files.redirect(call)) return *failure;

  if (lifecycle.in_run()) {
    if (sockets.ends_probe(call)) return monitor.stop();
    monitor.before(call);
  } else if (is_snapshot_point(call)) {
    return snapshot_before(call);
  }
  const Result result = make(call);
  sockets.after_call();
  return result;
}

Result Runtime::make(const Syscall& call) {
  if (!tracer.following()) return dispatch(call);
  const SyscallEntry::Make inner = [&] { return dispatch(call); };
  return call.entry.tracer != nullptr ? call.entry.tracer(*this, call, inner) : tracer.call(inner);
}

Result Runtime::dispatch(const Syscall& call) {
  const SyscallEntry& entry = call.entry;
  timers.fire_due();
  if (const Answer answer = entry.model != nullptr ? entry.model(*this, call) : Answer()) {
    files.after_call();
    scheduler.after_call();
    return *answer;
  }
  if (entry.guard != nullptr && config.containment.on) {
    if (const Answer answer = entry.guard(*this, call)) return host_ids.disguise(call, *answer);
  }
  if (entry.irreversible) lifecycle.become_irreversible(call.name());
  Result result = entry.owner(*this, call);
  if (result == -EINTR && turns.was_absent()) result = scheduler.resume_call();
  monitor.after(call, result);
  files.after_call();
  scheduler.after_call();
  if (result == -EPIPE) signals.keep_sigpipe();
  return host_ids.disguise(call, result);
}

bool Runtime::may_cache_jump(Address from, Address target) {
  if (entry_point_ != 0 && target == entry_point_) {
    request_snapshot();
    bridge_request_safe_point();
  }
  if (arguments.awaits(target)) {
    bridge_request_safe_point();
    return false;
  }
  const bool strays = monitor.notes_stray_return(from, target);
  return !monitor.still_handling_fault() && !strays;
}

bool Runtime::can_replace_program(const protocol::Launch& launch) const {
  return lifecycle.in_run() && launch.cpu->name == bridge_cpu_name && bridge_can_replace_program();
}

Result Runtime::replace_program(const protocol::Launch& launch) {
  load_in_place(*this, launch);
  start_program();
  return bridge_no_result;
}

void Runtime::find_sites(Pages pages, int fd, std::uint64_t offset) {
  probes.note_mapped(pages, fd, offset);
  monitor.panics().note_mapped(pages, fd, offset);
  if (heap) heap->note_mapped(pages, fd, offset);
}

}  // namespace braid::runtime
