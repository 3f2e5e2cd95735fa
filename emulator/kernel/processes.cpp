#include <braid/emulator/kernel/processes.hpp>

#include <braid/emulator/kernel/execute.hpp>
#include <braid/emulator/kernel/files/own_files.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {

void Processes::start_worker(bool /*restorable*/) {
  ProcessState& process = runtime_.process;
  process.role = Role::main;
  process.identity.become_main_process();
  process.clock.forget_sleep();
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
  const bool thread = (clone_flags & (CLONE_VM | CLONE_VFORK)) == CLONE_VM;
  has_threads_ = has_threads_ || thread;
  if (!thread) runtime_.memory.meter().share_run();
  runtime_.memory.check_usage();
  if (!thread) runtime_.jobs.current().crash_claims.pass(protocol::Milestone::started_child);

  const Result result = (clone_flags & CLONE_VFORK) != 0 ? vfork_.call(call) : call.pass_on();
  if (failed(result)) runtime_.ledger.return_task();
  if (thread || failed(result)) return result;
  process.entropy.diverge(result == 0);
  if (result != 0) return result;
  process.role = Role::descendant;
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
    return execute(*launch, runtime_.channel_id, to_hex(runtime_.process));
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

Result Processes::wait4(const Syscall& call) {
  const Result child = call.pass_on();
  // A child that has only stopped is still there.
  if (child > 0 && ::kill(static_cast<pid_t>(child), 0) != 0) runtime_.ledger.return_task();
  return child;
}

Result Processes::exit(const Syscall& call) {
  if (!has_threads_) return exit_group(call);
  runtime_.memory.check_usage();
  vfork_.before_exit();
  return call.pass_on();
}

Result Processes::exit_group(const Syscall& call) {
  runtime_.memory.check_usage();
  vfork_.before_exit();
  return runtime_.monitor.survives_exit(call.int_arg(0)) ? bridge_restart : call.pass_on();
}

// Even without containment, a guest may not signal every process that the user owns.
Result Processes::kill(const Syscall& call) {
  return call.int_arg(0) == -1 ? -EPERM : send(call, call.int_arg(0) == getpid(), call.int_arg(1));
}

Result Processes::tgkill(const Syscall& call) {
  return send(call, call.int_arg(0) == getpid(), call.int_arg(2));
}

Result Processes::send(const Syscall& call, bool to_itself, int signal) {
  if (to_itself) Crashes::raising(signal);
  return runtime_.signals.call(call);
}

// The runtime keeps the limit on the stack. The others are the host's.

Result Processes::getrlimit(const Syscall& call) {
  if (call.int_arg(0) != RLIMIT_STACK) return call.pass_on();
  return runtime_.process.stack_limit.get(call.args[1], bridge_word_size == 4);
}

Result Processes::setrlimit(const Syscall& call) {
  if (call.int_arg(0) != RLIMIT_STACK) return call.pass_on();
  return limit_stack(call.args[1], bridge_word_size == 4);
}

Result Processes::prlimit(const Syscall& call) {
  const bool own = call.int_arg(0) == 0 || call.int_arg(0) == getpid();
  if (!own || call.int_arg(1) != RLIMIT_STACK) return call.pass_on();
  const StackLimit before = runtime_.process.stack_limit;
  const Result result = call.args[2] != 0 ? limit_stack(call.args[2], false) : 0;
  return failed(result) || call.args[3] == 0 ? result : before.get(call.args[3], false);
}

Result Processes::limit_stack(Address wanted, bool narrow) {
  const Result result = runtime_.process.stack_limit.set(wanted, narrow);
  runtime_.memory.resize_stack(runtime_.process.stack_limit.bytes());
  return result;
}

}  // namespace braid::runtime
