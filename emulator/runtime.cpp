#include <braid/emulator/runtime.hpp>

#include <braid/emulator/instrument/edges.hpp>
#include <braid/emulator/kernel/execute.hpp>
#include <braid/emulator/snapshot/supervisor.hpp>

namespace braid::runtime {

Runtime::Runtime(protocol::Channel& shared, int shared_id, std::string_view heritage)
    : channel(shared),
      channel_id(shared_id),
      config(shared.config),
      first_emulator_(heritage.empty()) {
  if (!first_emulator_) process = from_hex<ProcessState>(heritage);
  if (config.check_heap) {
    heap = std::make_unique<heap::Checker>(channel, config, modules, tracer);
  }
  // The tracer must have started before the arguments take their share of the input, and the files
  // get the rest. A restore goes the other way: memory has to know whether files have changed, and
  // the heap's records are in memory.
  for (Subsystem* each : std::initializer_list<Subsystem*>{
           &monitor, &processes, &scheduler, &signals, &timers, &cpu, &tracer, &arguments,
           &comparisons, &probes, heap.get(), &memory, &paths, &files, &guard, &host_signals}) {
    if (each != nullptr) lifecycle.add(*each);
  }
}

void Runtime::start_program() {
  files.start_program(first_emulator_);
  processes.start_program();
  if (process.role != Role::start_up) {
    lifecycle.join_run();
  } else if (arguments.any()) {
    entry_point_ = bridge_entry_point();
    if (bridge_program_counter() == entry_point_) take_snapshot();
  }
}

// Having QEMU deal with signals leads here again.
void Runtime::at_safe_point() {
  if (std::exchange(at_safe_point_, true)) return;
  if (snapshot_due_) take_snapshot();
  monitor.at_safe_point();
  for (scheduler.at_safe_point(); monitor.run_over(); scheduler.at_safe_point()) start_next_run();
  at_safe_point_ = false;
}

void Runtime::start_next_run() {
  lifecycle.restore();
  jobs.finish();
  jobs.await_next();
  if (jobs.fresh()) _exit(0);  // It is for the next worker.
  lifecycle.start_run();
}

// The snapshot comes before anything that a run must see afresh, or that a worker could not
// inherit. A log is often opened before a slow start-up, so runs discard what they write to it.
bool Runtime::is_snapshot_point(const Syscall& call) {
  return call.entry.unshareable || process.origins.is_full() ||
         (call.entry.alters_socket && process.origins.pair_with(call.int_arg(0)) != nullptr) ||
         files.input().touched_by(call) || (changes_files(call) && !opens_log(call.open_flags()));
}

// It returns only in a worker.
void Runtime::take_snapshot() {
  snapshot_due_ = false;
  entry_point_ = 0;
  lifecycle.snapshot();
  collect_hits(channel.edge_table, {});  // Start-up is the same for every input.

  const bool restorable = Supervisor(channel, config, jobs, lifecycle).serve();

  forked_from_snapshot_ = true;
  jobs.await_next();
  lifecycle.start_worker(restorable && !jobs.fresh());
  lifecycle.start_run();
}

Result Runtime::syscall(Syscall call) {
  if (monitor.run_over() || snapshot_due_) return bridge_restart;
  if (!scheduler.current().wait) probes.before(call);

  // From here on, the call has the host's process ids and paths.
  Syscall::forget_substitutes();
  process.identity.reveal(call, scheduler);
  if (const Answer failure = paths.rooted() ? paths.resolve(call) : Answer()) return *failure;
  if (const Answer failure = files.redirect(call)) return *failure;

  if (lifecycle.in_run()) {
    monitor.before(call);
  } else if (is_snapshot_point(call)) {
    if (scheduler.let_others_settle()) return bridge_restart;
    channel.control.snapshot_call.set(call.name());
    channel.control.snapshot_is_early = !files.input().touched_by(call);
    snapshot_due_ = true;
    return bridge_restart;
  }
  if (!tracer.following()) return dispatch(call);
  const SyscallEntry::Make make = [&] { return dispatch(call); };
  return call.entry.tracer != nullptr ? call.entry.tracer(*this, call, make) : tracer.call(make);
}

Result Runtime::dispatch(const Syscall& call) {
  const SyscallEntry& entry = call.entry;
  if (entry.guard != nullptr && config.containment.on) {
    if (const Answer answer = entry.guard(*this, call))
      return process.identity.disguise(call, *answer);
  }
  if (entry.irreversible) lifecycle.become_irreversible(call.name());
  timers.fire_due();
  const Result result = entry.owner(*this, call);
  scheduler.after_call();
  if (result == -EPIPE) signals.keep_sigpipe();
  return process.identity.disguise(call, result);
}

bool Runtime::may_cache_jump_to(Address target) {
  if (entry_point_ != 0 && target == entry_point_) {
    snapshot_due_ = true;
    bridge_request_safe_point();
  }
  return !monitor.still_handling_fault();
}

void Runtime::report(const protocol::Translation& translation) {
  if (!forked_from_snapshot_) return;
  if (protocol::Translation* record = channel.translations.claim()) *record = translation;
}

}  // namespace braid::runtime
