#include <braid/emulator/kernel/threads/linux_threads.hpp>

#include <sys/wait.h>

#include <braid/emulator/kernel/processes/wait_calls.hpp>
#include <braid/emulator/kernel/threads/thread_calls.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime::linux_threads {
namespace {

bool has_own_process(const Thread& thread) { return thread.parent != 0 && !thread.exited; }

bool are_in_use(Scheduler& scheduler) {
  return std::ranges::any_of(scheduler.threads(), has_own_process);
}

void tell_parent(Runtime& runtime, int status) {
  const Thread& child = runtime.scheduler.current();
  Thread* parent = runtime.scheduler.find(child.parent);
  if (parent == nullptr) return;
  parent->ended_children.push_back({child.id, W_EXITCODE(status, 0)});
  if (parent->wait && parent->wait->awaits_process) parent->parked = false;
  if (child.exit_signal == 0) return;
  const auto user = static_cast<int>(runtime.process.identity.uid());
  runtime.signals.send(
      {child.exit_signal, CLD_EXITED, child.id, user, static_cast<std::uint64_t>(status)}, parent);
}

}  // namespace

Result getpid(Runtime& runtime, const Syscall& call) {
  const Thread& thread = runtime.scheduler.current();
  return has_own_process(thread) ? thread.id : runtime.tree.getpid(call);
}

// The library's manager thread kills all the others if its parent is process 1.
Result getppid(Runtime& runtime, const Syscall& call) {
  const Thread& thread = runtime.scheduler.current();
  return has_own_process(thread) ? thread.parent : runtime.tree.getppid(call);
}

Result kill(Runtime& runtime, const Syscall& call) {
  const bool is_for_thread =
      are_in_use(runtime.scheduler) && runtime.scheduler.find(call.int_arg(0)) != nullptr;
  return is_for_thread ? runtime.signals.tkill(call) : runtime.signals.kill(call);
}

Result wait4(Runtime& runtime, const Syscall& call) {
  const auto options = static_cast<unsigned>(call.args[2]);
  if ((options & (__WCLONE | __WALL)) != __WCLONE) return wait_calls::wait4(runtime, call);
  Scheduler& scheduler = runtime.scheduler;
  const auto is_wanted = [whom = call.int_arg(0)](pid_t id) { return whom <= 0 || id == whom; };

  std::vector<EndedChild>& ended = scheduler.current().ended_children;
  const auto found = std::ranges::find_if(ended, is_wanted, &EndedChild::id);
  if (found != ended.end()) {
    const EndedChild child = *found;
    ended.erase(found);
    return call.args[1] == 0 || store_guest(call.args[1], child.status) ? child.id : -EFAULT;
  }
  const auto is_awaited = [&](const Thread& thread) {
    return !thread.exited && thread.parent == scheduler.current().id && is_wanted(thread.id);
  };
  if (std::ranges::none_of(scheduler.threads(), is_awaited)) return -ECHILD;
  if ((options & WNOHANG) != 0) return 0;
  Wait& wait = scheduler.wait();
  wait.restarts = wait.awaits_process = true;
  return *scheduler.block();
}

// To its parent, the first thread is the whole program. The manager would soon kill the rest.
Result exit(Runtime& runtime, const Syscall& call) {
  const Thread& thread = runtime.scheduler.current();
  if (has_own_process(thread)) {
    tell_parent(runtime, call.int_arg(0) & 0xff);
  } else if (thread.id == runtime.tree.own().id && are_in_use(runtime.scheduler)) {
    return runtime.processes.exit_group(call);
  }
  return thread_calls::exit(runtime, call);
}

Result exit_group(Runtime& runtime, const Syscall& call) {
  return has_own_process(runtime.scheduler.current()) ? exit(runtime, call)
                                                      : runtime.processes.exit_group(call);
}

}  // namespace braid::runtime::linux_threads
