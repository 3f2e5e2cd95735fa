#include <braid/emulator/kernel/processes/processes.hpp>

#include <sys/prctl.h>
#include <sys/wait.h>

#include <utility>

#include <braid/emulator/kernel/execute.hpp>
#include <braid/emulator/kernel/processes/native_program.hpp>
#include <braid/emulator/runtime.hpp>
#include <braid/emulator/snapshot/keepers.hpp>

namespace braid::runtime {

void Processes::start_program() {
  ProcessState& process = runtime_.process;
  runtime_.host_signals.start_program();
  if (getpid() == runtime_.tree.table().first_emulator) ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  runtime_.scheduler.start_process(runtime_.tree.own().id);
  runtime_.memory.resize_stack(process.stack_limit.value().rlim_cur);
  runtime_.timers.limit_cpu_time(process.cpu_limit.value());
  if (process.alarm) runtime_.timers.alarm_deadline() = std::exchange(process.alarm, std::nullopt);
}

void Processes::snapshot() { runtime_.process.clock.pause(); }

void Processes::start_run(Run& /*run*/) { runtime_.process.clock.resume(); }

void Processes::start_worker(bool /*restorable*/) {
  ProcessState& process = runtime_.process;
  process.role = runtime_.tree.leads() ? Role::main : Role::companion;
  if (runtime_.tree.snapshot_has_others()) runtime_.memory.meter().share_run();
  at_snapshot_ = process;
}

void Processes::join_run(protocol::Job& /*job*/) {
  runtime_.memory.meter().start_process(runtime_.process.role == Role::main);
}

void Processes::restore(Restoration& /*restoration*/) { runtime_.process = at_snapshot_; }

// QEMU would store the host's ids.
Result Processes::spawn(const Syscall& call, std::uint64_t clone_flags) {
  constexpr std::uint64_t gives_ids = CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | CLONE_PIDFD;
  if (runtime_.lifecycle.in_run()) {
    runtime_.memory.meter().share_run();
    runtime_.memory.check_usage();
    runtime_.jobs.current().crash_claims.pass(protocol::Milestone::started_child);
  } else if (runtime_.config.snapshot_early) {
    return runtime_.snapshot_before(call);
  }
  ProcessTree& tree = runtime_.tree;
  ProcessRecord* const child = tree.add_child();
  if (child == nullptr) return -EAGAIN;
  const pid_t id = child->id;
  const bool is_vfork = (clone_flags & CLONE_VFORK) != 0;
  const Address stack = bridge_stack_pointer();
  Syscall plain = call;
  plain.args[0] &= ~(clone_flags & gives_ids);

  const Result on_host = plain.pass_on();
  if (failed(on_host)) {
    tree.take_back(*child);
    return on_host;
  }
  runtime_.process.entropy.diverge(on_host == 0);
  if (on_host == 0) {
    start_child(*child, is_vfork ? stack : 0);
    const Address place = call.args[bridge_clone_has_tls_first ? 4 : 3];
    if ((clone_flags & CLONE_CHILD_SETTID) != 0) std::ignore = store_guest(place, id);
    return 0;
  }
  tree.host_of(*child).id = static_cast<pid_t>(on_host);
  if (is_vfork) tree.own().vfork_child = id;
  if ((clone_flags & CLONE_PARENT_SETTID) != 0) std::ignore = store_guest(call.args[2], id);
  if ((clone_flags & CLONE_PIDFD) != 0) {
    std::ignore = store_guest(call.args[2], static_cast<int>(runtime_.pidfds.open(id, 0)));
  }
  return id;
}

void Processes::start_child(const ProcessRecord& child, Address vfork_stack) {
  ProcessState& process = runtime_.process;
  runtime_.tree.become(child);
  runtime_.turns.await();
  vfork_.start_child(vfork_stack);
  process.clock.start_child();
  bridge_refuel();
  runtime_.scheduler.start_process(child.id);
  runtime_.signals.forget_pending();
  runtime_.timers.stop_all();
  runtime_.monitor.forget_crashes();
  if (!runtime_.lifecycle.in_run()) return;
  process.role = Role::descendant;
  runtime_.memory.meter().start_process(false);
  runtime_.tracer.start_child();
}

void Processes::release_vfork_parent() { vfork_.before_execute(runtime_.tree); }

Result Processes::execve(const Syscall& call) {
  runtime_.memory.check_usage();
  const auto plan = launch_for(call, runtime_.paths, runtime_.process.stack_limit.value().rlim_cur);
  if (const auto* launch = std::get_if<protocol::Launch>(&plan)) {
    release_vfork_parent();
    if (runtime_.can_replace_program(*launch)) return runtime_.replace_program(*launch);
    ProcessState heritage = runtime_.process;
    heritage.alarm = runtime_.timers.alarm_deadline();
    // QEMU learns from the host which signals the guest ignores.
    HostSignals::hear_of_children(bridge_disposition(SIGCHLD) != bridge_signal_ignored);
    const Result failure = execute(*launch, runtime_.channel_id, to_hex(heritage));
    HostSignals::hear_of_children(false);
    return failure;
  }
  if (const Answer failure = std::get<Answer>(plan)) return *failure;
  if (const Answer failure = refusal_by_host(call)) return *failure;
  return runtime_.lifecycle.in_run() ? run_natively(runtime_, call)
                                     : runtime_.snapshot_before(call);
}

Result Processes::chroot(const Syscall& call) {
  return runtime_.process.identity.is_root() ? runtime_.paths.change_root(call.path()) : -EPERM;
}

Result Processes::exit_group(const Syscall& call) {
  runtime_.memory.check_usage();
  vfork_.before_exit(runtime_.tree);
  runtime_.monitor.end_by_exit(call.int_arg(0) & 0xff);
  return bridge_restart;
}

void Processes::end(int status) {
  ProcessTree& tree = runtime_.tree;
  runtime_.futexes.release_at_exit();
  runtime_.files.close_all();
  runtime_.timers.stop_all();
  runtime_.scheduler.end_process();
  tree.own().cpu_time = runtime_.process.clock.cpu_time_with_children();
  tree.end(tree.own(), status);
  runtime_.turns.note_progress();
  if (tree.own().in_snapshot) return;
  runtime_.turns.leave();
  if (getpid() == tree.table().first_emulator) stand_by(tree, WEXITSTATUS(status));
  _exit(0);
}

void Processes::catch_up() {
  ProcessTree& tree = runtime_.tree;
  if (!tree.own().alive()) return;
  Vfork::take_changes(tree);
  runtime_.pidfds.announce_ends();
  for (const PostedSignal& signal : tree.collect_signals()) {
    if (signal.number == SIGCHLD && bridge_ignores_children()) tree.forget_ended_children();
    const bool is_stop =
        signal.number == SIGCHLD && (signal.code == CLD_STOPPED || signal.code == CLD_CONTINUED);
    if (is_stop && bridge_ignores_stops()) continue;
    if (tree.own().alive()) runtime_.signals.send(GuestSignal(signal), nullptr);
  }
}

Result Processes::prctl(const Syscall& call) {
  ProcessRecord& own = runtime_.tree.own();
  switch (call.int_arg(0)) {
    case PR_SET_CHILD_SUBREAPER:
      own.adopts_orphans = call.args[1] != 0;
      return 0;
    case PR_GET_CHILD_SUBREAPER:
      return store_guest(call.args[1], own.adopts_orphans ? 1 : 0) ? 0 : -EFAULT;
    case PR_SET_PDEATHSIG:
      if (call.args[1] != 0 && !is_signal(static_cast<std::int64_t>(call.args[1]))) return -EINVAL;
      own.signal_when_orphaned = call.int_arg(1);
      return 0;
    default: {
      const int signal = bridge_for_guest(bridge_signals, own.signal_when_orphaned);
      return store_guest(call.args[1], signal) ? 0 : -EFAULT;
    }
  }
}

// Null for a limit that is left to the host.
ResourceLimit* Processes::limit_on(int resource) {
  if (resource == RLIMIT_CPU) return &runtime_.process.cpu_limit;
  return resource == RLIMIT_STACK ? &runtime_.process.stack_limit : nullptr;
}

Result Processes::getrlimit(const Syscall& call) {
  const ResourceLimit* limit = limit_on(call.int_arg(0));
  return limit != nullptr ? limit->get(call.args[1], bridge_word_size == 4) : call.pass_on();
}

Result Processes::setrlimit(const Syscall& call) {
  ResourceLimit* limit = limit_on(call.int_arg(0));
  return limit != nullptr ? set(*limit, call.args[1], bridge_word_size == 4) : call.pass_on();
}

Result Processes::prlimit(const Syscall& call) {
  ResourceLimit* limit = limit_on(call.int_arg(1));
  if (limit == nullptr || (call.int_arg(0) != 0 && call.int_arg(0) != getpid()))
    return call.pass_on();
  const ResourceLimit before = *limit;
  const Result result = call.args[2] != 0 ? set(*limit, call.args[2], false) : 0;
  return failed(result) || call.args[3] == 0 ? result : before.get(call.args[3], false);
}

Result Processes::set(ResourceLimit& limit, Address wanted, bool narrow) {
  const Result result = limit.set(wanted, narrow);
  if (&limit == &runtime_.process.cpu_limit) {
    runtime_.timers.limit_cpu_time(limit.value());
  } else {
    runtime_.memory.resize_stack(limit.value().rlim_cur);
  }
  return result;
}

}  // namespace braid::runtime
