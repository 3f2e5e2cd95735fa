#include <braid/emulator/kernel/processes.hpp>

#include <sys/wait.h>

#include <braid/emulator/kernel/execute.hpp>
#include <braid/emulator/kernel/files/own_files.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {

void Processes::start_program() {
  ProcessState& process = runtime_.process;
  runtime_.scheduler.start_process(process.identity.own_pid());
  runtime_.memory.resize_stack(process.stack_limit.value().rlim_cur);
  runtime_.timers.limit_cpu_time(process.cpu_limit.value());
  if (process.alarm) runtime_.timers.alarm_deadline() = std::exchange(process.alarm, std::nullopt);
}

void Processes::snapshot() { runtime_.process.clock.pause(); }

void Processes::start_run(Run& /*run*/) { runtime_.process.clock.resume(); }

void Processes::start_worker(bool /*restorable*/) {
  ProcessState& process = runtime_.process;
  process.role = Role::main;
  process.identity.become_main_process();
  at_snapshot_ = process;
}

void Processes::join_run(protocol::Job& /*job*/) {
  runtime_.memory.meter().start_process(runtime_.process.role == Role::main);
}

void Processes::restore(Restoration& /*restoration*/) { runtime_.process = at_snapshot_; }

Result Processes::spawn(const Syscall& call, std::uint64_t clone_flags) {
  ProcessState& process = runtime_.process;
  process.clock.run_freely();
  bridge_use_atomics(true);
  runtime_.memory.meter().share_run();
  runtime_.memory.check_usage();
  runtime_.jobs.current().crash_claims.pass(protocol::Milestone::started_child);

  const Result result = (clone_flags & CLONE_VFORK) != 0 ? vfork_.call(call) : call.pass_on();
  if (failed(result)) runtime_.ledger.return_task();
  if (failed(result)) return result;
  process.entropy.diverge(result == 0);
  if (result != 0) return result;
  process.role = Role::descendant;
  runtime_.scheduler.start_process(getpid());
  runtime_.signals.forget_pending();
  runtime_.timers.stop_all();
  runtime_.monitor.forget_crashes();
  runtime_.memory.meter().start_process(false);
  runtime_.tracer.stop();
  return result;
}

Result Processes::execve(const Syscall& call) {
  runtime_.memory.check_usage();
  const auto plan = launch_for(call, runtime_.paths);
  if (const auto* launch = std::get_if<protocol::Launch>(&plan)) {
    vfork_.before_execute();
    ProcessState heritage = runtime_.process;
    heritage.alarm = runtime_.timers.alarm_deadline();
    return execute(*launch, runtime_.channel_id, to_hex(heritage));
  }
  if (const Answer failure = std::get<Answer>(plan)) return *failure;

  // The program runs natively, if at all, so it may use the input unseen.
  const PathAt path = call.path();
  if (path.name != nullptr && faccessat(path.directory, path.name, X_OK, AT_EMPTY_PATH) == 0) {
    if (runtime_.config.containment.on && !give_up_terminals()) return -EPERM;
    runtime_.jobs.current().crash_claims.pass(protocol::Milestone::touched_input);
    vfork_.before_execute();
  }
  return call.pass_on();
}

// While other threads or timers must not be held up, it looks for a child now and then.
Result Processes::wait_for_child(const Syscall& call, Arg options, auto&& found) {
  Scheduler& scheduler = runtime_.scheduler;
  if ((call.int_arg(options) & WNOHANG) != 0 || scheduler.host_may_block()) return call.pass_on();
  Syscall at_once = call;
  at_once.args[options] |= WNOHANG;
  const Result result = at_once.pass_on();
  if (result != 0 || found()) return result;
  Wait& wait = scheduler.wait();
  wait.restarts = wait.looks_again = true;
  return *scheduler.block();
}

Result Processes::wait4(const Syscall& call) {
  const Result child = wait_for_child(call, 2, [] { return false; });
  // A child that has only stopped is still there.
  if (child > 0 && kill(static_cast<pid_t>(child), 0) != 0) runtime_.ledger.return_task();
  return child;
}

// It tells of a child only through the siginfo_t, whose first field is the signal.
Result Processes::waitid(const Syscall& call) {
  if (call.args[2] == 0 || !store_guest(call.args[2], 0)) return call.pass_on();
  return wait_for_child(call, 3, [&] { return load_guest<int>(call.args[2]) != 0; });
}

Result Processes::exit_group(const Syscall& call) {
  runtime_.memory.check_usage();
  vfork_.before_exit();
  return runtime_.monitor.survives_exit(call.int_arg(0)) ? bridge_restart : call.pass_on();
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
